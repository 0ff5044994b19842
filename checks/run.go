// Package checks runs the rules on the plans of one change. It uses no network, disk or clock of its own.
//
// It is part of the steadyplan program and is no public API.
package checks

import (
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/permissions"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// Request is one change to review.
type Request struct {
	Plans []*plan.Plan
	// Head and Base are the repository after and before the change. Either may be nil.
	Head, Base fs.FS
	// Modules returns the folder of a root's downloaded modules, or nil, for plans that do not carry them.
	// If it is nil, they are looked for in Head.
	Modules func(root string) fs.FS
	Config  config.Config
	// Rules are those to run; nil stands for all.
	Rules []*rule.Rule
	// Progress, if set, is told how many plans are done, by one goroutine at a time.
	Progress func(done, total int)
}

func (r Request) modulesOf(root string) fs.FS {
	if r.Modules != nil {
		return r.Modules(root)
	}
	if r.Head == nil {
		return nil
	}
	folder, err := fs.Sub(r.Head, root)
	if err != nil {
		return nil
	}
	return pack.ModulesFolder(folder, "")
}

// review is the work on one plan.
type review struct {
	rule.Input
	summary  PlanSummary
	findings []finding.Finding
	problems []finding.Text
}

// Run reviews the plans. A rule that panics, or source past a limit, becomes one of the report's Problems.
func Run(request Request) *Report {
	head, base := source.NewRepo(request.Head), source.NewRepo(request.Base)
	reviews := make([]*review, len(request.Plans))
	for i, given := range request.Plans {
		own := *given
		reviews[i] = &review{Input: rule.Input{Plan: &own, Matches: &match.Result{}, HeadRepo: head, BaseRepo: base}}
	}
	inParallel(reviews, (*review).findRoot)
	reviews = joinLogs(reviews)
	inParallel(reviews, func(r *review) { r.prepare(request.modulesOf) })
	introduce(reviews)

	rules := request.Rules
	if rules == nil {
		rules = Rules
	}
	var mu sync.Mutex
	done := 0
	inParallel(reviews, func(r *review) {
		r.check(rules, request.Config)
		mu.Lock()
		defer mu.Unlock()
		if done++; request.Progress != nil {
			request.Progress(done, len(reviews))
		}
	})
	return assemble(reviews, head, request.Config)
}

func inParallel(reviews []*review, work func(*review)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range reviews {
		group.Go(func() error {
			r.guard("the review", func() { work(r) })
			return nil
		})
	}
	_ = group.Wait() // Faults are kept on each review.
}

func (r *review) guard(what string, work func()) {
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

func (r *review) findRoot() {
	if r.Plan.Root == "" {
		r.Plan.Root = inferRoot(r.HeadRepo, r.Plan)
	}
}

// joinLogs makes one plan of a saved plan that failed, which has the changes, and its log, which has the errors.
func joinLogs(reviews []*review) []*review {
	all := slices.Clone(reviews)
	return slices.DeleteFunc(reviews, func(log *review) bool {
		if log.Plan.Root == "" || len(log.Plan.Diagnostics) == 0 || log.Plan.Config != nil {
			return false
		}
		for _, other := range all {
			if p := other.Plan; p.Failed && len(p.Diagnostics) == 0 && p.Root == log.Plan.Root && p.Label == log.Plan.Label {
				p.Diagnostics, p.Downloaded = log.Plan.Diagnostics, log.Plan.Downloaded
				return true
			}
		}
		return false
	})
}

func (r *review) prepare(modules func(root string) fs.FS) {
	r.Plan = pack.MarkCopies(r.Plan)
	p := r.Plan
	r.summary = PlanSummary{Root: p.Root, Label: p.Label, Origin: p.Origin, Counts: p.Counts(), Time: p.Time, Failed: p.Failed}
	if p.Root != "" {
		if len(p.Downloaded) == 0 {
			p.Downloaded, _ = pack.Downloaded(modules(p.Root), p.Diagnostics, true) // A module that cannot be read is one that is not here.
		}
		r.openSource()
		if r.summary.Folders = r.HeadRepo.Uses(p.Root); r.Head != nil {
			r.summary.Folders = r.Head.Folders()
		}
	}
	if why := r.incomplete(); why != p.Incomplete {
		p.Incomplete = why
		r.openSource() // The values of resources depend on it.
	}
	r.summary.Incomplete = p.Incomplete
	r.Matches = match.Compute(p, r.Head, r.Base)
	r.Matches = r.Matches.Without(permissions.Unmovable(&r.Input))
}

func (r *review) openSource() {
	r.Head = r.HeadRepo.Root(r.Plan.Root, r.Plan)
	r.Base = r.Head.In(r.BaseRepo)
}

func introduce(reviews []*review) {
	for _, r := range reviews {
		for _, other := range reviews {
			if other != r {
				r.Peers = append(r.Peers, rule.Peer{Plan: other.Plan, Matches: other.Matches})
			}
		}
	}
}

func (r *review) check(rules []*rule.Rule, settings config.Config) {
	for _, each := range rules {
		r.guard(each.ID, func() {
			r.Earlier = r.findings
			for _, f := range each.Run(&r.Input) {
				if f.Rule = each.ID; f.Severity == "" {
					f.Severity = each.Severity
				}
				r.findings = append(r.findings, f)
			}
		})
	}
	r.findings = dropExplained(r.findings)
	r.withholdStaleFixes()
	r.withholdFromOtherUnits()
	shareMoveFixes(r.findings)
	r.findings = configured(r.findings, settings, r.Plan)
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
