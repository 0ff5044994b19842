package churn

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"steadyplan/checks/addrs"
	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/plan"
	"steadyplan/checks/refactor"
	"steadyplan/checks/source"
)

var errStale = errors.New("the source is not the one that was planned. Update the branch and plan again")

// checkCurrent fails if the source has changed since the plan in a way that bears on the job:
// other instances, other elements at the same positions, or other moved blocks.
func checkCurrent(w *rekey.World, j *fixGroup) error {
	pairs := coveredPairs(w, j)
	concerned, states := map[*plan.Change]bool{}, map[string]bool{}
	for _, pair := range pairs {
		concerned[pair.Old], concerned[pair.New], states[pair.Old.StateAddress().String()] = true, true, true
	}
	for _, change := range w.Head.Plan.Changes {
		if (concerned[change] || j.passes(w, addrs.PathOf(change.Address))) && (!w.Head.Agrees(change) || contradicts(w.Head, change)) {
			return errStale
		}
	}
	inputs, _ := listInputs(w, j, pairs)
	if slices.ContainsFunc(inputs, func(name string) bool { return inputEdited(w.Head, name) }) {
		return errStale
	}
	if slices.ContainsFunc(j.lists, func(l list) bool { return !l.group.Planned(w) }) {
		if p := w.Head.Plan; p.Failed || p.Incomplete != "" {
			return errTargeted
		}
		return errStale
	}
	state, err := stateOf(w, w.Head.Repo, nil)
	if err == nil && !refactor.Replays(state, func(object refactor.Object) bool { return states[object.State.String()] }) {
		return errStale
	}
	return err
}

// digestLike matches what a provider stores in place of a long text.
var digestLike = regexp.MustCompile(`^[0-9a-f]{32,}$`)

// contradicts reports whether an argument of a repeated block evaluates to something else than the plan creates it with.
// For an update the plan may keep an old value, through ignore_changes or because the provider sees no difference.
func contradicts(head *source.Root, change *plan.Change) bool {
	block := head.Block(change.Address)
	if block == nil || !rekey.Stays(change) || change.Address.String() == change.Address.Block().String() {
		return false
	}
	if !change.Creates() && (len(block.Nested("lifecycle")) > 0 || !change.Actions.Update()) {
		return false
	}
	scope := head.Scope(change.Address.Module)
	instance := scope.Instance(block, change.Address.Key)
	for name, argument := range block.Arguments {
		value := change.After.Attr(name)
		if !change.Creates() && value.Shown() == change.Before.Attr(name).Shown() {
			continue
		}
		planned, isText := value.Raw().(string)
		if !isText || value.IsSensitive() || digestLike.MatchString(planned) || json.Valid([]byte(planned)) || len(argument.Expr.Variables()) == 0 {
			continue
		}
		written, sensitive := source.Unmark(scope.Eval(argument.Expr, instance))
		if !sensitive && written.Type() == cty.String && written.IsKnown() && !written.IsNull() && !respelled(written.AsString(), planned) {
			return true
		}
	}
	return false
}

// respelled allows for a provider that normalises case or spacing, or stores a path for a name or a name for a path.
func respelled(a, b string) bool {
	tidy := func(text string) string {
		text = strings.TrimRight(text, "./")
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) {
				return -1
			}
			return unicode.ToLower(r)
		}, text[strings.LastIndexAny(text, "/:")+1:])
	}
	return a == b || strings.Contains(a+b, "\n") || tidy(a) == tidy(b)
}

// inputEdited reports whether a root variable has another value in the files than it had in the plan.
// A default may have been overridden from outside, so it counts only if the plan had the default that it recorded.
func inputEdited(head *source.Root, name string) bool {
	given, variable := head.Top.Given(name), head.Top.Module.Variables[name]
	if given == nil || variable == nil {
		return false
	}
	planned, sensitive := source.Unmark(head.Top.Variable(name))
	if sensitive || planned.Type().IsPrimitiveType() {
		return false
	}
	if given == variable.Arguments["default"] {
		config := head.Plan.Config
		if config == nil || config.RootModule == nil || config.RootModule.Variables[name] == nil || config.RootModule.Variables[name].Default == nil {
			return false
		}
		recorded, hidden := source.Unmark(source.FromPlan(plan.NewValue(config.RootModule.Variables[name].Default, nil, nil)))
		if hidden || !sameInput(planned, recorded) {
			return false
		}
	}
	return !sameInput(planned, source.Literal(given.Expr))
}

// sameInput reports whether a value can be what Terraform made of the written one, by conversion and optional attributes.
func sameInput(value, written cty.Value) bool {
	switch {
	case !value.IsKnown() || !written.IsKnown() || written.IsNull():
		return true
	case value.IsNull() || value.CanIterateElements() != written.CanIterateElements():
		return false
	case !value.CanIterateElements():
		converted, err := convert.Convert(written, value.Type())
		return err == nil && converted.RawEquals(value)
	}
	isMap := func(v cty.Value) bool { return v.Type().IsMapType() || v.Type().IsObjectType() }
	switch {
	case isMap(value) != isMap(written):
		return false
	case isMap(value):
		fields := value.AsValueMap()
		for name, inner := range written.AsValueMap() {
			if field, present := fields[name]; present && !sameInput(field, inner) || !present && value.Type().IsMapType() {
				return false
			}
		}
		return true
	case value.Type().IsSetType():
		converted, err := convert.Convert(written, value.Type())
		return err != nil || converted.LengthInt() == value.LengthInt()
	default:
		return slices.EqualFunc(value.AsValueSlice(), written.AsValueSlice(), sameInput)
	}
}
