package bot

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"steadyplan/bot/memory"
	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

var errNoRoom = errors.New("the plans fill the memory")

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
	if len(a.artifacts) == 0 && !a.modules {
		return planCheck{report: &checks.Report{ReportOnly: a.settings.Mode == config.Report}}, nil
	}
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s/%s %s %s %v %#v", t.job.Owner, t.job.Repository, a.sha, a.baseID, a.artifacts, a.settings)))
	if earlier, ok := t.reports.Get(key); ok && !afresh {
		return earlier, nil
	}
	if err := t.readBase(ctx, a); err != nil {
		return planCheck{}, err
	}
	downloads := make([]download, len(a.artifacts))
	for i, artifact := range a.artifacts {
		downloads[i].Artifact = artifact
		defer downloads[i].archive.reset()
	}
	estimate, err := t.fetchAhead(ctx, downloads)
	if err != nil {
		return planCheck{}, err
	}
	// The rules parse the source for themselves, while the gate still holds its own.
	estimate += memory.OfSource(a.head.SourceBytes())
	var result planCheck
	err = t.withMemory(ctx, a, estimate, func(room memory.Room) error {
		read, err := t.readPlans(ctx, downloads, room)
		if err != nil {
			return err
		}
		result = planCheck{t.runRules(a, read), read.binaries}
		if err = t.store.Fault(); err == nil && len(read.problems) == 0 {
			t.reports.Put(key, result, weigh(result.report))
		}
		return err
	})
	return result, err
}

func (t *task) runRules(a *assessment, read contents) *checks.Report {
	request := checks.Request{Plans: read.plans, Head: a.head, Source: a.source, Config: a.settings, Rules: t.rules}
	if a.base != nil {
		request.Base = a.base
	}
	report := checks.Run(request)
	report.Problems = append(read.problems, report.Problems...)
	if a.modules && a.base == nil {
		report.Problems = append(report.Problems, finding.Textf("GitHub no longer has the base commit, so the changed modules were not compared. Update the branch."))
	}
	for i := range report.Plans {
		report.Plans[i].Folders = a.layout.FoldersOf(report.Plans[i])
	}
	return report
}

// weigh guesses how many bytes a report takes.
func weigh(report *checks.Report) int {
	const perItem, perName = 2000, 200
	size := perItem * len(report.Plans)
	for _, m := range report.Modules {
		size += perItem + perName*len(m.Reasons) + len(m.Guide)
	}
	for _, f := range report.Findings {
		if size += perItem + perName*(len(f.Addresses)+len(f.Moves)+len(f.Access)+len(f.Chain)); f.Fix != nil {
			size += 2 * len(f.Fix.Patch)
		}
	}
	return size
}

// readPlans decodes the artifacts. Work that may not fit takes them one by one, so that it can stop in time.
func (t *task) readPlans(ctx context.Context, downloads []download, room memory.Room) (contents, error) {
	atOnce := downloadsAtOnce
	if room.Alone {
		atOnce = 1
	}
	each := make([]contents, len(downloads))
	err := forEach(ctx, downloads, atOnce, func(ctx context.Context, i int, d *download) error {
		if room.Full() {
			return errNoRoom
		}
		defer d.archive.reset()
		err := t.fetch(ctx, d)
		if err == nil {
			each[i] = d.read()
		}
		return err
	})
	if errors.Is(err, errNoRoom) {
		return contents{problems: []finding.Text{finding.Textf(
			"The plans take more than the limit of %d MB of memory. Split the change, or give steadyplan more: on a server, raise %s.",
			t.memory.Bytes()>>20, finding.Code("STEADYPLAN_MEMORY_MB"))}}, nil
	}
	var all contents
	for _, one := range each {
		all = contents{append(all.plans, one.plans...), append(all.binaries, one.binaries...), append(all.problems, one.problems...)}
	}
	return all, err
}

func (d *download) read() contents {
	name := finding.Code(d.Name)
	if d.Expired {
		return contents{problems: []finding.Text{finding.Textf("The artifact %s has expired or was deleted. Re-run the plan workflow.", name)}}
	}
	var read contents
	err := d.flaw
	if err == nil {
		read.plans, err = plan.ReadArchive(&d.archive, d.archive.size, d.Name)
		if read.binaries, err = withoutBinaries(err); err == nil && len(read.plans)+len(read.binaries) == 0 {
			err = errors.New("it holds no plan")
		}
	}
	if err != nil {
		read.plans, read.problems = nil, []finding.Text{finding.Textf(
			"The artifact %s is unreadable: %s. Mend the step that uploads it, and re-run the plan workflow.", name, strings.TrimSuffix(err.Error(), "."))}
	}
	for _, p := range read.plans {
		if p.Time.IsZero() {
			p.Time = d.Created
		}
	}
	return read
}
