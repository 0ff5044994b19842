package plan

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// outcome is what came of reading one file among others.
type outcome struct {
	origin string
	// name is the file's own, in lower case.
	name  string
	plans []*Plan
	err   error
}

// collection reads the files of a zip or folder. It passes over only what cannot stand for an unchecked plan.
func (u unpacker) collection(entries []entry, origin string) ([]*Plan, error) {
	var outcomes []*outcome
	folders := map[string][]*outcome{}
	for _, e := range entries {
		o := &outcome{origin: path.Join(origin, e.path), name: strings.ToLower(path.Base(e.path))}
		if isNeverPlan(o.name) {
			continue
		}
		if o.plans, o.err = u.entry(e, o.origin); errors.Is(o.err, errArchiveSize) && u.zips > 0 {
			return nil, errArchiveSize
		}
		outcomes = append(outcomes, o)
		folders[path.Dir(e.path)] = append(folders[path.Dir(e.path)], o)
	}
	for _, siblings := range folders {
		joinFailure(siblings)
		excuseCompanions(siblings)
	}

	var plans []*Plan
	var errs []error
	for _, o := range outcomes {
		plans = append(plans, o.plans...)
		if o.err != nil && !o.isBystander() {
			errs = append(errs, at(o.origin, o.err))
		}
	}
	if len(plans)+len(errs) == 0 {
		return nil, errNoPlan
	}
	return plans, errors.Join(errs...)
}

// isNeverPlan spares reading documents and source, whose examples could pass for a failed plan's log.
func isNeverPlan(name string) bool {
	return strings.HasPrefix(name, "readme") || strings.HasPrefix(name, "._") || slices.ContainsFunc([]string{
		".md", ".html", ".png", ".svg", ".tf", ".tofu", ".tfvars", ".hcl", ".tf.json", ".tofu.json", ".tfvars.json",
		".yml", ".yaml", ".sh", ".py", ".js",
	}, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// isBystander reports whether the file is no plan and its name does not promise one.
func (o *outcome) isBystander() bool {
	extension := path.Ext(strings.TrimSuffix(o.name, ".gz"))
	isLog := extension == ".log" || extension == ".txt" || extension == ".err"
	saysPlan := strings.Contains(o.name, "plan")
	switch {
	case errors.Is(o.err, errNoPlan):
		return !saysPlan // Such as a function's code, zipped.
	case len(o.plans) > 0 || o.failedInside():
		return false
	case errors.Is(o.err, errState):
		return strings.Contains(o.name, "state") && !saysPlan
	case errors.Is(o.err, errOtherJSON):
		return !saysPlan
	case errors.Is(o.err, errEmpty) && isLog:
		return true // What a good run writes to standard error.
	case errors.Is(o.err, errOtherText) && isLog:
		return true
	default:
		return isAny(o.err, errEmpty, errOtherText, errNotRegular) && !saysPlan && extension != ".json"
	}
}

// failedInside reports whether the error is about a file within this one, and so has been judged already.
func (o *outcome) failedInside() bool {
	var placed *fileError
	return errors.As(o.err, &placed) && placed.origin != o.origin
}

func (o *outcome) stem() string {
	stem, _, _ := strings.Cut(o.name, ".")
	return stem
}

// excuseCompanions passes over the other forms of a plan that lie beside its JSON. A plan accounts for those of its
// own name, or else for one of each form, so that a second binary plan cannot hide behind the first one's JSON.
func excuseCompanions(siblings []*outcome) {
	for _, form := range []error{errBinaryPlan, errStream, errPlanText, errEmpty} {
		spare := map[string]int{}
		for _, o := range siblings {
			for _, p := range o.plans {
				// After a failure, terraform show leaves an empty file.
				if p.Failed || !errors.Is(form, errEmpty) {
					spare[o.stem()]++
				}
			}
		}
		var others []*outcome
		for _, o := range siblings {
			if !errors.Is(o.err, form) || o.failedInside() || o.isBystander() {
				continue
			}
			if _, named := spare[o.stem()]; named {
				o.err, spare[o.stem()] = nil, 0
			} else {
				others = append(others, o)
			}
		}
		left := 0
		for _, count := range spare {
			left += count
		}
		if len(others) <= left {
			for _, o := range others {
				o.err = nil
			}
		}
	}
}

// joinFailure gives a saved plan that failed the errors from its log, when the folder holds just those two.
func joinFailure(siblings []*outcome) {
	var saved *Plan
	var log *outcome
	count := 0
	for _, o := range siblings {
		for _, p := range o.plans {
			switch count++; {
			case !p.Failed || p.Packed:
			case len(p.Diagnostics) == 0:
				saved = p
			case len(o.plans) == 1:
				log = o
			}
		}
	}
	if count == 2 && saved != nil && log != nil {
		saved.Diagnostics, log.plans = log.plans[0].Diagnostics, nil
	}
}
