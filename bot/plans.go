package bot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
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

// checkPlans runs the rules on the artifacts. Most events change none of the inputs, so the report is kept for a while.
func (t *task) checkPlans(ctx context.Context, a *assessment, settings config.Config, afresh bool) (*checks.Report, error) {
	if len(a.artifacts) == 0 {
		return &checks.Report{ReportOnly: settings.Mode == config.Report}, nil
	}
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s/%s %s %s %v %#v", t.job.Owner, t.job.Repository, a.sha, a.baseID, a.artifacts, settings)))
	if report, ok := t.reports.Get(key); ok && !afresh {
		return report, nil
	}
	plans, problems, err := t.readPlans(ctx, a.artifacts)
	if err != nil {
		return nil, err
	}
	if err := t.readBase(ctx, a); err != nil {
		return nil, err
	}
	request := checks.Request{Plans: plans, Head: a.head, Config: settings, Rules: t.rules}
	if a.base != nil {
		request.Base = a.base
	}
	report := checks.Run(request)
	report.Problems = append(problems, report.Problems...)
	for i := range report.Plans {
		report.Plans[i].Folders = gate.Real(a.head, report.Plans[i].Folders...)
	}
	if err := t.store.Fault(); err != nil {
		return nil, err
	}
	if len(problems) == 0 {
		t.reports.Put(key, report, weigh(report))
	}
	return report, nil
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

// readPlans returns a problem for each artifact that no retry would make readable, and an error for any other failure.
func (t *task) readPlans(ctx context.Context, artifacts []hub.Artifact) ([]*plan.Plan, []finding.Text, error) {
	plans, problems := make([][]*plan.Plan, len(artifacts)), make([]finding.Text, len(artifacts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(downloadsAtOnce)
	for i, artifact := range artifacts {
		group.Go(func() error {
			return guarded(func() (err error) {
				plans[i], problems[i], err = t.readArtifact(ctx, artifact)
				return err
			})
		})
	}
	err := group.Wait()
	return slices.Concat(plans...), slices.DeleteFunc(problems, func(problem finding.Text) bool { return problem == nil }), err
}

func (t *task) readArtifact(ctx context.Context, artifact hub.Artifact) ([]*plan.Plan, finding.Text, error) {
	name := finding.Code(artifact.Name)
	expired := finding.Textf("The artifact %s has expired or was deleted. Re-run the plan workflow.", name)
	if artifact.Expired {
		return nil, expired, nil
	}
	var archive spool
	defer archive.reset()
	err := errTooLarge
	if artifact.Size <= mostArtifactBytes {
		err = t.clock.Retry(ctx, func() error { return t.download(ctx, artifact, &archive) })
	}
	var plans []*plan.Plan
	switch {
	case hub.Refused(err) && !hub.Forbidden(err):
		return nil, expired, nil
	case err == nil && archive.size > mostArtifactBytes:
		err = errTooLarge
	case err == nil:
		if plans, err = plan.ReadArchive(&archive, archive.size, artifact.Name); err == nil && len(plans) == 0 {
			err = errors.New("it holds no plan")
		}
	case !errors.Is(err, errDigest) && !errors.Is(err, errTooLarge):
		return nil, nil, err
	}
	if err != nil {
		return nil, finding.Textf("The artifact %s is unreadable: %s. Mend the step that uploads it, and re-run the plan workflow.",
			name, strings.TrimSuffix(err.Error(), ".")), nil
	}
	for _, p := range plans {
		if p.Time.IsZero() {
			p.Time = artifact.Created
		}
	}
	return plans, nil, nil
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
