// Package checks runs the rules on the plans of one change. It uses no network, disk or clock of its own.
//
// It is part of the steadyplan program and is no public API.
package checks

import (
	"cmp"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"steadyplan/checks/churn"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/checks/inputs"
	"steadyplan/checks/match"
	"steadyplan/checks/permissions"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

// Request is one change to review.
type Request struct {
	Plans []*plan.Plan
	// OnlyModules is set when no plan will come. Every changed module is then compared with the base, listed or not.
	OnlyModules bool
	// Head and Base are the repository after and before the change. Either may be nil.
	Head, Base fs.FS
	// Source, if set, is Head as far as the caller has parsed it already.
	Source *source.Repo
	// Modules returns the folder of a root's downloaded modules, or nil, for plans that do not carry them.
	// If it is nil, they are looked for in Head.
	Modules func(root string) fs.FS
	Config  config.Config
	// Rules are those to run; nil stands for all.
	Rules []*rule.Rule
	// Evidence asks for the reasons behind each pairing of an old and a new address.
	Evidence bool
	// Progress, if set, is told how many plans are done, by one goroutine at a time.
	Progress func(done, total int)
}

// checked is the work on one plan.
type checked struct {
	*rule.Run
	// label is the name that the report gives the plan. Ids keep to the plan's own label.
	label    string
	summary  PlanSummary
	problems []finding.Text
}

// Run reviews the plans. A rule that panics, or a source file past a limit, becomes one of the report's Problems.
func Run(request Request) *Report {
	head := cmp.Or(request.Source, source.NewRepo(request.Head))
	review := &rule.Review{HeadRepo: head, BaseRepo: head.At(request.Base)}
	runs := make([]*checked, len(request.Plans))
	for i, given := range request.Plans {
		own := *given
		runs[i] = &checked{Run: &rule.Run{Review: review, Plan: &own, Matches: &match.Result{}}}
	}
	roots := newRootFinder(head)
	inParallel(runs, func(r *checked) {
		if r.Plan.Root == "" {
			r.Plan.Root = roots.infer(r.Plan)
		}
	})
	runs = joinLogs(runs)
	slices.SortStableFunc(runs, func(a, b *checked) int {
		return cmp.Or(strings.Compare(a.Plan.Root, b.Plan.Root), strings.Compare(a.Plan.Label, b.Plan.Label),
			strings.Compare(a.Plan.Origin, b.Plan.Origin))
	})
	tellApart(runs)
	for _, r := range runs {
		review.Runs = append(review.Runs, r.Run)
	}
	inParallel(runs, func(r *checked) {
		r.readDownloads(request)
		r.prepare()
	})
	if len(runs) > 0 {
		runs[0].guard("the review", func() { churn.FindTransfers(review) })
	}
	modules := openModules(review, request)
	plans := len(runs)
	runs = append(runs, modules...)
	rules := request.Rules
	if rules == nil {
		rules = Rules
	}
	var mu sync.Mutex
	done := 0
	inParallel(runs, func(r *checked) {
		r.find(rules)
		mu.Lock()
		defer mu.Unlock()
		if done++; request.Progress != nil {
			request.Progress(done, len(runs))
		}
	})
	for _, r := range runs {
		r.mend()
	}
	releases := releasesOf(review, request, modules)
	for _, r := range runs {
		r.guard("the review", func() { r.conclude(request) })
	}
	report := assemble(review, runs, request.Config)
	report.Plans, report.Modules = report.Plans[:plans], releases
	if request.OnlyModules && head != nil {
		report.addUnplanned(review)
	}
	return report
}

func inParallel(runs []*checked, work func(*checked)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range runs {
		group.Go(func() error {
			r.guard("the review", func() { work(r) })
			return nil
		})
	}
	_ = group.Wait() // Faults are kept on each review.
}

func (r *checked) guard(what string, work func()) {
	defer func() {
		fault := recover()
		if fault == nil {
			return
		}
		// Only the runtime's own messages are sure to quote no value of the plan.
		cause := fmt.Sprintf("%T", fault)
		if err, ok := fault.(runtime.Error); ok {
			cause = err.Error()
		}
		r.problems = append(r.problems, finding.Textf("A bug in steadyplan stopped %s on %s (%s, in %s).",
			what, finding.Code(r.Plan.Origin), cause, faultySite()))
	}()
	work()
}

// joinLogs makes one plan of a saved plan that failed, which has the changes, and its log, which has the errors.
func joinLogs(runs []*checked) []*checked {
	all := slices.Clone(runs)
	return slices.DeleteFunc(runs, func(log *checked) bool {
		if log.Plan.Root == "" || len(log.Plan.Diagnostics) == 0 || log.Plan.Config != nil {
			return false
		}
		for _, other := range all {
			if p := other.Plan; p.Failed && len(p.Diagnostics) == 0 && p.Root == log.Plan.Root && p.Label == log.Plan.Label &&
				(len(p.VarFiles) == 0 || len(log.Plan.VarFiles) == 0 || slices.Equal(p.VarFiles, log.Plan.VarFiles)) {
				p.Diagnostics, p.Downloaded = log.Plan.Diagnostics, log.Plan.Downloaded
				return true
			}
		}
		return false
	})
}

// tellApart names by their var files the plans of one root that have no label, and differ in those.
func tellApart(runs []*checked) {
	first, differs := map[string][]string{}, map[string]bool{}
	for _, r := range runs {
		if files, seen := first[r.Plan.Root]; r.Plan.Label == "" && !seen {
			first[r.Plan.Root] = r.Plan.VarFiles
		} else if r.Plan.Label == "" && !slices.Equal(files, r.Plan.VarFiles) {
			differs[r.Plan.Root] = true
		}
	}
	for _, r := range runs {
		if r.label = r.Plan.Label; r.label == "" && differs[r.Plan.Root] {
			r.label = strings.Join(r.Plan.VarFiles, " + ")
		}
	}
}

func (r *checked) prepare() {
	given := r.Plan
	given.Written = func() map[string]bool { return r.HeadRepo.Written(given) }
	r.Plan = pack.Veiled(given)
	p := r.Plan
	r.summary = PlanSummary{Root: p.Root, Label: r.label, VarFiles: p.VarFiles, Origin: p.Origin, Counts: p.Counts(), Time: p.Time, Failed: p.Failed}
	if p.Root != "" {
		r.openSource()
		if r.Folders = r.HeadRepo.Uses(p.Root); r.Head != nil {
			r.Folders = r.Head.Folders()
		}
		r.summary.Folders = r.Folders
	}
	if why := r.incomplete(); why != p.Incomplete {
		p.Incomplete = why
		r.openSource() // The values of resources depend on it.
	}
	r.summary.Incomplete = p.Incomplete
	r.Matches = match.Compute(p, r.Head, r.Base)
	r.Matches = r.Matches.Without(permissions.Unmovable(r.Run))
}

func (r *checked) openSource() {
	r.Head = r.HeadRepo.Root(r.Plan.Root, r.Plan)
	r.Base = r.Head.In(r.BaseRepo)
}

func (r *checked) find(rules []*rule.Rule) {
	for _, each := range rules {
		if r.NoPlan && !slices.Contains(inputs.WithoutPlan, each.ID) {
			continue
		}
		r.guard(each.ID, func() {
			for _, f := range each.Run(r.Run) {
				if f.Rule = each.ID; f.Severity == "" {
					f.Severity = each.Severity
				}
				r.pointAtTheRepository(&f)
				r.Findings = append(r.Findings, f)
			}
		})
	}
}

// mend has each finding propose its fix, which may take the source of every plan.
func (r *checked) mend() {
	for i := range r.Findings {
		f := &r.Findings[i]
		if mend := f.Mend; mend != nil {
			f.Mend = nil
			r.guard(f.Rule, func() { mend(f) })
		}
		if !verify.Passed(r.Review, f.Fix) || writesDigest(f.Fix) {
			f.Fix = nil
		}
	}
}

// writesDigest is true of a fix that names an instance whose key packing has hidden.
func writesDigest(fix *finding.Fix) bool {
	return fix != nil && slices.ContainsFunc(fix.Edits, func(e finding.Edit) bool { return strings.Contains(e.Text, plan.DigestPrefix) })
}

func (r *checked) conclude(request Request) {
	r.Findings = dropExplained(r.Findings)
	r.shareMoveFixes()
	if request.Evidence {
		r.addEvidence()
	}
	r.Findings = configured(r.Findings, request.Config, r.Plan)
}

func (r *checked) addEvidence() {
	pairs := map[string]match.Pair{}
	for _, pair := range r.Matches.Pairs {
		pairs[pair.Old.StateAddress().String()] = pair
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		for _, move := range f.Moves {
			if pair, paired := pairs[move.From]; paired {
				f.Evidence = append(f.Evidence, finding.Textf("%s is %s: %s.", finding.Code(move.From), finding.Code(move.To), r.Matches.Evidence(pair)))
			}
		}
	}
}

func dropExplained(findings []finding.Finding) []finding.Finding {
	explained := map[finding.Ref]bool{}
	for _, f := range findings {
		for _, ref := range f.Explains {
			explained[ref] = true
		}
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return explained[finding.Ref{Rule: f.Rule, Subject: f.Subject}]
	})
}

// faultySite names our innermost function on a panicking stack.
func faultySite() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "steadyplan/") {
			return fmt.Sprintf("%s:%d", frame.Function, frame.Line)
		}
	}
	return "an unknown place"
}
