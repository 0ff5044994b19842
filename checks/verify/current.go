package verify

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/refactor"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// Current fails if the source has changed since any of the plans, in a way that bears on what is expected:
// other instances, other elements at the same positions, or other moved blocks.
func Current(expect *Expect, runs ...*rule.Run) error {
	e := combine(expect)
	for _, run := range runs {
		if err := (&trial{judge: judgeOf(run.Review), run: run, expect: e}).checkCurrent(); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) concerned() []*plan.Change {
	return slices.DeleteFunc(slices.Clone(t.run.Plan.Changes), func(change *plan.Change) bool { return !t.expect.concerns(t.run, change) })
}

func (t *trial) checkCurrent() error {
	head, concerned := t.run.Head, t.concerned()
	for _, change := range concerned {
		if _, seen := t.current[change]; !seen {
			t.current[change] = head.Agrees(change) && (!t.expect.movesObjects() || !contradicts(head, change))
		}
		if !t.current[change] {
			return finding.ErrStale
		}
	}
	if err := t.checkInstancesPlanned(); err != nil {
		return err
	}
	if !t.expect.movesObjects() || len(concerned) == 0 {
		return nil
	}
	inputs, _ := t.inputsBehind(concerned)
	if slices.ContainsFunc(inputs, func(name string) bool { return inputEdited(head, name) }) {
		return finding.ErrStale
	}
	state, saved := &refactor.State{Root: head}, map[string]bool{}
	for _, change := range t.run.Plan.Changes {
		if change.InState() {
			object := refactor.Object{State: addrs.PathOf(change.StateAddress()), Planned: addrs.PathOf(change.Address)}
			if state.Objects = append(state.Objects, object); t.expect.saves[change] != nil {
				saved[object.State.String()] = true
			}
		}
	}
	if !refactor.Replays(state, func(object refactor.Object) bool { return saved[object.State.String()] }) {
		return finding.ErrStale
	}
	return nil
}

// checkInstancesPlanned fails unless the plan has every instance of the blocks that are readdressed.
func (t *trial) checkInstancesPlanned() error {
	missing := finding.ErrStale
	if !t.run.IsWhole() {
		missing = errPartial
	}
	for _, expect := range t.expect.all {
		for _, block := range expect.Readdressed {
			for _, scope := range t.run.Scopes(block.Module.Dir) {
				if t.run.Plan.Incomplete != "" || !t.isPlanned(scope, block) {
					return missing
				}
			}
		}
	}
	return nil
}

// isPlanned reports whether the plan has every resource instance of a block, or below a call.
// A failed plan leaves out whatever waits for the failure, and those objects would get no move.
func (t *trial) isPlanned(scope *source.Scope, block *source.Block) bool {
	isCall := block.Syntax.Type == "module"
	if block.Syntax.Type != "resource" && (!isCall || t.run.IsWhole()) {
		return true
	}
	instances, known := scope.Instances(block)
	return (known || t.run.IsWhole()) && !slices.ContainsFunc(instances, func(instance source.Instance) bool {
		if !isCall {
			return !slices.ContainsFunc(t.run.ChangesAt(scope.PathOf(block, instance.Key)), (*plan.Change).Stays)
		}
		child := scope.Child(block.Name(), instance.Key)
		return child == nil || slices.ContainsFunc(child.Module.Blocks("resource", "module"), func(inner *source.Block) bool { return !t.isPlanned(child, inner) })
	})
}

// digestLike matches what a provider stores in place of a long text.
var digestLike = regexp.MustCompile(`^[0-9a-f]{32,}$`)

// contradicts reports whether an argument of a repeated block evaluates to something else than the plan creates it with.
// For an update the plan may keep an old value, through ignore_changes or because the provider sees no difference.
func contradicts(head *source.Root, change *plan.Change) bool {
	block := head.Block(change.Address)
	if block == nil || !change.Stays() || change.Address.String() == change.Address.Block().String() {
		return false
	}
	if !change.Creates() && (len(block.Nested("lifecycle")) > 0 || !change.Actions.Update()) {
		return false
	}
	scope := head.Scope(change.Address.Module)
	instance := scope.Instance(block, change.Address.Key)
	for name, argument := range block.Arguments {
		value := change.After.Attr(name)
		planned, isText := value.Raw().(string)
		if old, _ := change.Before.Attr(name).Scalar(); !change.Creates() && planned == old {
			continue
		}
		if !isText || value.IsMarked() || digestLike.MatchString(planned) || json.Valid([]byte(planned)) || len(argument.Expr.Variables()) == 0 {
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
		if text = strings.TrimRight(text, "./"); text == "" {
			return ""
		}
		// What follows the slash of an address range is no name.
		if name := text[strings.LastIndexAny(text, "/:")+1:]; strings.Trim(name, "0123456789") != "" || !strings.ContainsAny(text[:1], "0123456789") {
			text = name
		}
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) {
				return -1
			}
			return unicode.ToLower(r)
		}, text)
	}
	return a == b || strings.Contains(a+b, "\n") || strings.Contains(a+b, plan.DigestPrefix) || tidy(a) == tidy(b)
}

// inputEdited reports whether a root variable has another value in the files than it had in the plan.
// A default may have been overridden from outside, so it counts only if the plan had the default that it recorded.
func inputEdited(head *source.Root, name string) bool {
	given, variable := head.Top.Given(name), head.Top.Module.Variables[name]
	if given == nil || variable == nil {
		return false
	}
	planned, _ := source.Unmark(head.Top.Variable(name))
	if head.Plan.Variables[name].HasMarked() || source.IsTrue(variable.Argument("sensitive")) || planned.Type().IsPrimitiveType() {
		return false
	}
	if given == variable.Arguments["default"] {
		config := head.Plan.Config
		if config == nil || config.RootModule == nil || config.RootModule.Variables[name] == nil || config.RootModule.Variables[name].Default == nil {
			return false
		}
		recorded, _ := source.Unmark(source.FromPlan(plan.NewValue(config.RootModule.Variables[name].Default, nil, nil)))
		if !sameInput(planned, recorded) {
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
	case value.Type() == cty.String && strings.Contains(value.AsString(), plan.DigestPrefix):
		return true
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
