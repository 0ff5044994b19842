package churn

import (
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
)

// DataLoss reports objects that hold data and are destroyed whatever is moved.
var DataLoss = &rule.Rule{ID: "data-loss", Severity: finding.Error, Run: findDataLoss}

// loss is the objects of one block, or of one module that is gone, that are lost in the same way.
type loss struct {
	changes []*plan.Change
	nouns   []string
	// module is set when the loss comes from the removal of that call.
	module string
	// expendable is set when all of them are caches, logs or backups.
	expendable bool
}

func findDataLoss(in *rule.Run) []finding.Finding {
	type cause struct {
		block               string
		replaced, elsewhere bool
	}
	var losses []*loss
	byCause := map[cause]*loss{}
	stores := map[string]provider.Store{}
	for _, change := range in.Plan.Changes {
		if !in.Matches.Destroyed(change) {
			continue
		}
		store, known := stores[change.Address.Type]
		if !known {
			store, _ = provider.HoldsData(change.Address.Type)
			stores[change.Address.Type] = store
		}
		if !losesData(store, change.Before) || isRetainedClaim(in, change) {
			continue
		}
		module := removedCall(in.Plan, change.Address.Module)
		_, elsewhere := rule.Shared(in, findTransfers)[change]
		key := cause{module, isReplacedInPlace(in, change), elsewhere}
		if module == "" {
			key.block = change.Address.Block().String()
		}
		l := byCause[key]
		if l == nil {
			l = &loss{module: module, expendable: true}
			byCause[key], losses = l, append(losses, l)
		}
		l.changes, l.expendable = append(l.changes, change), l.expendable && store.Expendable
		if !slices.Contains(l.nouns, store.Noun) {
			l.nouns = append(l.nouns, store.Noun)
		}
	}
	findings := make([]finding.Finding, len(losses))
	for i, l := range losses {
		findings[i] = l.report(in)
	}
	return findings
}

func losesData(store provider.Store, object plan.Value) bool {
	return store.Noun != "" && !meetsAny(object, store.Unless...)
}

func meetsAny(object plan.Value, conditions ...provider.Condition) bool {
	return slices.ContainsFunc(conditions, func(condition provider.Condition) bool {
		value := object.At(condition.Attribute)
		text, _ := value.Scalar()
		if condition.Value != "" {
			return text == condition.Value
		}
		return text != "" || len(value.Elements()) > 0
	})
}

// isReplacedInPlace tells a replacement from a shift, in which the address goes to another object.
func isReplacedInPlace(in *rule.Run, change *plan.Change) bool {
	return change.Creates() && change.Deletes() && in.Matches.MovedFrom(change) == nil
}

// removedCall returns the outermost call on the path that the configuration no longer has, or "".
func removedCall(p *plan.Plan, path addrs.ModulePath) string {
	if p.Config == nil {
		return ""
	}
	module := p.Config.RootModule
	for depth := 0; depth < len(path) && module != nil; depth++ {
		call := module.ModuleCalls[path[depth].Name]
		if call == nil {
			return path[:depth+1].WithoutKeys().String()
		}
		module = call.Module
	}
	return ""
}

func (l *loss) report(in *rule.Run) finding.Finding {
	first := l.changes[0]
	f := finding.Finding{Location: in.Locate(first.Address), Causes: lossOrigins(in, first)}
	if twin := namesakeOf(in, first); twin != nil && in.Head.Block(first.Address) == nil {
		f.Location = in.Locate(twin.Address)
	} else if removal := removalOf(in, first); removal != nil {
		f.Location = rule.At(removal.Syntax.DefRange())
	}
	for _, change := range l.changes {
		f.Addresses = append(f.Addresses, change.StateAddress().String())
	}
	if l.expendable {
		f.Severity = finding.Warning
	}
	fate := "destroyed"
	if isReplacedInPlace(in, first) {
		fate = "destroyed and created again empty"
	}
	switch name := shownName(first.Address.Type, first.Before); {
	case len(l.changes) > 1:
		f.Summary = finding.Textf("%s hold data and will be %s.", finding.Names(f.Addresses, 3), fate)
	case name != "":
		f.Summary = finding.Textf("The %s %s (%s) will be %s.", l.nouns[0], finding.Code(name), finding.Code(f.Addresses[0]), fate)
	default:
		f.Summary = finding.Textf("The %s %s will be %s.", l.nouns[0], finding.Code(f.Addresses[0]), fate)
	}
	f.Detail, f.Advice = l.explain(in)
	return f
}

// shownName returns an object's name if a report may print it.
func shownName(resourceType string, object plan.Value) string {
	for _, path := range provider.For(resourceType).Names {
		if value := object.At(path); !value.IsSensitive() && !value.IsUnknown() && value.Shown() != "" {
			return value.Shown()
		}
	}
	return ""
}
