package permissions

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// placeholder stands for a string that a deferred data source has yet to read.
const placeholder = "steadyplan0not0read0yet"

// predict returns an object as the apply will see it. What a replaced object derives from its name, such as its ARN,
// is as it was. What a deferred data source reads is anything.
func (a *analysis) predict(object source.Object) cty.Value {
	change := object.Change
	if change == nil || !change.After.HasUnknown() {
		return source.FromPlan(object.Value)
	}
	old := a.prior(change)
	return object.Filled(func(name string, planned plan.Value) cty.Value {
		switch {
		case change.Address.Data && planned.IsUnknown():
			return cty.StringVal(placeholder)
		case name == "id" && keepsNameAsID(change):
			return source.FromPlan(change.Before.Attr(name))
		case old != nil && derivedFromName(old, name):
			return source.FromPlan(old.Before.Attr(name))
		default:
			return cty.NilVal
		}
	})
}

// predictIdentities is predict, with a text of its own for each identity that will be new. An edit may use one only
// in a way that leaves the argument's value as it was.
func (a *analysis) predictIdentities(object source.Object) cty.Value {
	value, marks := a.predict(object).Unmark()
	if object.Change == nil || !object.Change.Creates() || !value.IsKnown() || value.IsNull() || !value.Type().IsObjectType() {
		return value.WithMarks(marks)
	}
	fields := value.AsValueMap()
	for _, name := range identities {
		if field, has := fields[name]; has && !field.IsMarked() && !field.IsKnown() {
			fields[name] = cty.StringVal(object.Address.String() + "." + name)
		}
	}
	return cty.ObjectVal(fields).WithMarks(marks)
}

// prior returns the change whose old object had the name that this one's new object has, or nil.
func (a *analysis) prior(change *plan.Change) *plan.Change {
	old := a.Matches.MovedFrom(change)
	if old == nil {
		old = change
	}
	if old.Before.Raw() == nil {
		return nil
	}
	for _, name := range change.After.Names() {
		was, is := old.Before.Attr(name), change.After.Attr(name)
		text, known := is.Scalar()
		if former, _ := was.Scalar(); known && former != text && !strings.EqualFold(former, text) && spelledOut(old, name, former) {
			return nil
		}
	}
	return old
}

// keepsNameAsID reports whether the object's id is only its name, which stays even where its ARN does not.
func keepsNameAsID(change *plan.Change) bool {
	name := change.Before.Attr("name")
	return !name.IsNull() && same(change.Before.Attr("id"), name) && !change.After.Attr("name").HasUnknown() && same(change.After.Attr("name"), name)
}

// spelledOut reports whether an attribute's old value is a part of the old object's id or ARN.
func spelledOut(old *plan.Change, attribute, value string) bool {
	full := reader(old.Before.Attr).one("id", "arn").text
	return attribute == "path" || value != "" && slices.Contains(strings.FieldsFunc(unsplit(full), isSeparator), unsplit(value))
}

func isSeparator(r rune) bool { return strings.ContainsRune("/:,@.", r) }

// derivedFromName reports whether a computed attribute only spells out the name that the object keeps.
func derivedFromName(old *plan.Change, attribute string) bool {
	if !slices.Contains([]string{"id", "arn", "name", "self_link", "url", "email", "member", "project", "region", "zone"}, attribute) {
		return false
	}
	value, _ := old.Before.Attr(attribute).Scalar()
	if attribute == "project" || attribute == "region" || attribute == "zone" {
		return value != ""
	}
	if old.After.Attr("name").IsUnknown() && reader(old.Before.Attr).one("name_prefix|bucket_prefix").text != "" {
		return false
	}
	_, tail := cutLast(strings.ReplaceAll(unsplit(value), ":", "/"), "/")
	for _, other := range old.Before.Names() {
		name, _ := old.Before.At(strings.Replace(other, "metadata", "metadata.0.name", 1)).Scalar()
		chosen := other != "id" && !old.After.Attr(other).IsUnknown()
		if name = unsplit(name); chosen && name != "" && (tail == name || strings.HasPrefix(tail, name+"@") || strings.HasSuffix(tail, "."+name)) {
			return true
		}
	}
	return false
}
