package inputs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// culprit is an argument of a module call that gives a count or for_each further down what it cannot take.
type culprit struct {
	// into is the module that the argument is given to.
	into     *source.Scope
	argument *hclsyntax.Attribute
	// from is the resource or module that an unknown value comes from. It is empty for a sensitive one.
	from string
	// doubt is 0 for the likeliest kind of culprit.
	doubt int
}

// blameCaller moves a finding from a count or for_each that is unknown or sensitive to the argument that makes it so.
// Terraform blames the module's line, which is often not the author's to change.
func (d *diagnosis) blameCaller(f *failure, in *rule.Run, result *finding.Finding) {
	culprits := d.culprits(f, in)
	if len(culprits) == 0 {
		return
	}
	c, repetition := culprits[0], code("for_each")
	if strings.Contains(f.Summary, "count") {
		repetition = "count"
	}
	fault := finding.Textf("is sensitive")
	result.Advice = finding.Textf("Pass keys that are no secret, in %s if only their source is marked, and keep the secrets in the values or in another argument.",
		code("nonsensitive(…)"))
	if c.from != "" && f.isSensitive() {
		fault = finding.Textf("comes from %s", code(c.from))
	} else if c.from != "" {
		fault = finding.Textf("comes from %s, so it may be unknown until the apply", code(c.from))
		result.Advice = finding.Textf("Pass a value that is known while planning, have the module decide by a flag or by fixed keys, or create %s in an earlier apply.",
			code(c.from))
	}
	detail := []finding.Text{
		finding.Textf("%s", f.Detail),
		finding.Textf("The %s at %s reads the argument %s of %s, which %s.", repetition, place(f.position()),
			code(c.argument.Name), code(c.into.Path.WithoutKeys().String()), fault),
	}
	var others []string
	for _, other := range culprits[1:] {
		others = append(others, string(place(other.argument.SrcRange)))
	}
	if len(others) > 0 {
		detail = append(detail, finding.Textf("The cause may also be at %s.", finding.Names(others, mostNames)))
	}
	if result.File == f.path {
		result.Causes = append(result.Causes, result.Location)
	}
	result.Location, result.Detail = rule.At(c.argument.SrcRange), finding.Sentences(detail...)
	result.Causes = slices.Insert(result.Causes, 0, result.Location) // It groups the errors that one argument causes.
}

func (f *failure) isSensitive() bool { return strings.HasPrefix(f.Detail, "Sensitive values") }

// culprits returns the arguments in the repository that may be behind the error, likeliest first.
func (d *diagnosis) culprits(f *failure, in *rule.Run) []culprit {
	if !f.isSensitive() && !strings.Contains(f.Detail, "until apply") {
		return nil
	}
	var all []culprit
	for scope := range d.root.Modules() {
		for _, attribute := range f.attributesIn(scope.Module) {
			if scope.Parent == nil || !f.within(attribute.SrcRange) {
				continue
			}
			// Where the module reads a resource itself, only a new argument is the better guess.
			own, _ := unknownSource(scope, attribute.Expr)
			for _, c := range f.suspects(scope, attribute.Expr) {
				isNew := changed(c.argument.SrcRange, in)
				if !isNew {
					c.doubt += 2
				}
				if (isNew || own == "" || c.from == "") && !slices.ContainsFunc(all, func(other culprit) bool { return other.argument == c.argument }) {
					all = append(all, c)
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b culprit) int { return cmp.Compare(a.doubt, b.doubt) })
	return all
}

// suspects returns the arguments that can make the expression fail in one of the calls of its module.
func (f *failure) suspects(scope *source.Scope, expr hclsyntax.Expression) []culprit {
	value := scope.Eval(expr, source.Instance{})
	if f.isSensitive() && value.IsMarked() {
		return sensitiveArguments(scope, expr)
	}
	// Only a map's keys must be known and no secret.
	if value, _ = source.Unmark(value); value.IsWhollyKnown() || value.IsKnown() && (value.Type().IsMapType() || value.Type().IsObjectType()) {
		return nil
	}
	if found := sensitiveArguments(scope, expr); f.isSensitive() && len(found) > 0 {
		return found
	}
	return unknownArguments(scope, expr) // Which attributes of a resource are sensitive, only its provider knows.
}

// argumentsBehind returns the arguments in the repository that an expression reads through the calls above its module.
func argumentsBehind(scope *source.Scope, expr hclsyntax.Expression) []culprit {
	above := map[*source.Scope]bool{}
	for s := scope; s.Parent != nil; s = s.Parent {
		above[s] = !s.Parent.Module.ReadOnly
	}
	var arguments []culprit
	for _, step := range scope.Follow(expr) {
		if step.Kind == source.VariableStep && above[step.Scope] && step.Definition != nil && step.Definition == step.Scope.Call.Arguments[step.Name] {
			arguments = append(arguments, culprit{into: step.Scope, argument: step.Definition})
		}
	}
	return arguments
}

func unknownArguments(scope *source.Scope, expr hclsyntax.Expression) []culprit {
	var found []culprit
	for _, c := range argumentsBehind(scope, expr) {
		caller := c.into.Parent
		c.from, c.doubt = unknownSource(caller, c.argument.Expr)
		if repetition := c.into.Call.Repetition(); c.from == "" && repetition != nil && source.RefersTo(c.argument.Expr, "each") {
			c.from, c.doubt = unknownSource(caller, repetition.Expr)
		}
		if c.from != "" {
			found = append(found, c)
		}
	}
	return found
}

// unknownSource names a resource or module call, in the expression's own module, without which it has no value.
// A data source comes last and with doubt, since most are read while planning.
func unknownSource(scope *source.Scope, expr hclsyntax.Expression) (name string, doubt int) {
	if value, _ := source.Unmark(scope.Eval(expr, source.Instance{})); value.IsWhollyKnown() {
		return "", 0
	}
	exprs := []hclsyntax.Expression{expr}
	for _, step := range scope.Follow(expr) {
		if step.Kind == source.LocalStep && step.Scope == scope && step.Definition != nil {
			exprs = append(exprs, step.Definition.Expr)
		}
	}
	for _, expr := range exprs {
		for _, ref := range scope.Root.Refs(expr) {
			switch {
			case ref.Kind == addrs.Module:
				return "module." + ref.Name, 0
			case ref.Kind == addrs.Resource && scope.Module.Resources[ref.Name] != nil:
				return ref.Name, 0
			case ref.Kind == addrs.Data && name == "":
				name, doubt = ref.Name, 1
			}
		}
	}
	return name, doubt
}

// sensitiveArguments puts the outermost first, since those within only pass the value on.
func sensitiveArguments(scope *source.Scope, expr hclsyntax.Expression) []culprit {
	found := slices.DeleteFunc(argumentsBehind(scope, expr), func(c culprit) bool {
		caller, instance := c.into.Parent, source.Instance{}
		if instances, _ := caller.Instances(c.into.Call); len(instances) > 0 {
			instance = instances[0]
		}
		_, marked := source.Unmark(caller.Eval(c.argument.Expr, instance))
		return !marked
	})
	if len(found) == 0 {
		return nil
	}
	outermost := slices.MinFunc(found, func(a, b culprit) int { return cmp.Compare(len(a.into.Path), len(b.into.Path)) })
	return slices.DeleteFunc(found, func(c culprit) bool { return c.into != outermost.into })
}
