package bot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sync/errgroup"

	"steadyplan/bot/gate"
	"steadyplan/bot/hub"
	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

const (
	downloadsAtOnce   = 4
	mostArtifactBytes = 1 << 30
)

var (
	errDigest   = errors.New("its bytes do not match the digest that GitHub lists")
	errTooLarge = fmt.Errorf("it is larger than the limit of %d GB for one artifact", mostArtifactBytes>>30)
)

// planCheck is what came of a commit's artifacts.
type planCheck struct {
	report *checks.Report
	// binaries say where the binary saved plans are.
	binaries []string
}

// contents are what one or more artifacts hold.
type contents struct {
	plans    []*plan.Plan
	binaries []string
	// problems are about what no retry would make readable.
	problems []finding.Text
}

// checkPlans runs the rules on the artifacts. Most events change none of the inputs, so the report is kept for a while.
func (t *task) checkPlans(ctx context.Context, a *assessment, afresh bool) (planCheck, error) {
	if len(a.artifacts) == 0 {
		return planCheck{report: &checks.Report{ReportOnly: a.settings.Mode == config.Report}}, nil
	}
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s/%s %s %s %v %#v", t.job.Owner, t.job.Repository, a.sha, a.baseID, a.artifacts, a.settings)))
	if earlier, ok := t.reports.Get(key); ok && !afresh {
		return earlier, nil
	}
	read, err := t.readPlans(ctx, a.artifacts)
	if err != nil {
		return planCheck{}, err
	}
	if err := t.readBase(ctx, a); err != nil {
		return planCheck{}, err
	}
	request := checks.Request{Plans: read.plans, Head: a.head, Config: a.settings, Rules: t.rules}
	if a.base != nil {
		request.Base = a.base
	}
	report := checks.Run(request)
	report.Problems = append(read.problems, report.Problems...)
	for i := range report.Plans {
		report.Plans[i].Folders = gate.Real(a.head, report.Plans[i].Folders...)
	}
	result := planCheck{report, read.binaries}
	if err = t.store.Fault(); err == nil && len(read.problems) == 0 {
		t.reports.Put(key, result, weigh(report))
	}
	return result, err
}

// weigh guesses how many bytes a report takes.
func weigh(report *checks.Report) int {
	const perItem, perName = 2000, 200
	size := perItem * len(report.Plans)
	for _, f := range report.Findings {
		if size += perItem + perName*(len(f.Addresses)+len(f.Moves)+len(f.Access)+len(f.Chain)); f.Fix != nil {
			size += 2 * len(f.Fix.Patch)
		}
	}
	return size
}

func (t *task) readPlans(ctx context.Context, artifacts []hub.Artifact) (contents, error) {
	each := make([]contents, len(artifacts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(downloadsAtOnce)
	for i, artifact := range artifacts {
		group.Go(func() error {
			return guarded(func() (err error) {
				each[i], err = t.readArtifact(ctx, artifact)
				return err
			})
		})
	}
	err := group.Wait()
	var all contents
	for _, one := range each {
		all = contents{append(all.plans, one.plans...), append(all.binaries, one.binaries...), append(all.problems, one.problems...)}
	}
	return all, err
}

func (t *task) readArtifact(ctx context.Context, artifact hub.Artifact) (contents, error) {
	name := finding.Code(artifact.Name)
	expired := contents{problems: []finding.Text{finding.Textf("The artifact %s has expired or was deleted. Re-run the plan workflow.", name)}}
	if artifact.Expired {
		return expired, nil
	}
	var archive spool
	defer archive.reset()
	err := errTooLarge
	if artifact.Size <= mostArtifactBytes {
		err = t.clock.Retry(ctx, func() error { return t.download(ctx, artifact, &archive) })
	}
	var read contents
	switch {
	case hub.Refused(err) && !hub.Forbidden(err):
		return expired, nil
	case err == nil && archive.size > mostArtifactBytes:
		err = errTooLarge
	case err == nil:
		read.plans, err = plan.ReadArchive(&archive, archive.size, artifact.Name)
		if read.binaries, err = withoutBinaries(err); err == nil && len(read.plans)+len(read.binaries) == 0 {
			err = errors.New("it holds no plan")
		}
	case !errors.Is(err, errDigest) && !errors.Is(err, errTooLarge):
		return contents{}, err
	}
	if err != nil {
		read.plans, read.problems = nil, []finding.Text{finding.Textf(
			"The artifact %s is unreadable: %s. Mend the step that uploads it, and re-run the plan workflow.", name, strings.TrimSuffix(err.Error(), "."))}
	}
	for _, p := range read.plans {
		if p.Time.IsZero() {
			p.Time = artifact.Created
		}
	}
	return read, nil
}

func (t *task) download(ctx context.Context, artifact hub.Artifact, into *spool) error {
	into.reset()
	body, err := t.repo.OpenArtifact(ctx, artifact.ID)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(into, hash), io.LimitReader(body, mostArtifactBytes+1))
	if err != nil {
		return fmt.Errorf("download artifact %d: %w", artifact.ID, err)
	}
	if listed, ok := strings.CutPrefix(artifact.Digest, "sha256:"); ok && size <= mostArtifactBytes && listed != hex.EncodeToString(hash.Sum(nil)) {
		return errDigest
	}
	return nil
}
