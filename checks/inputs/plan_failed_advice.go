package inputs

import (
	"strings"

	"steadyplan/checks/finding"
)

// waysOut say how to get past the common errors. An entry applies when the summary starts with its summary and the
// detail holds its detail. Names between backticks are set as code.
var waysOut = []struct{ summary, detail, advice string }{
	{"Invalid for_each argument", "until apply", "Key `for_each` by names from the configuration, and put what is known only after the apply in the values."},
	{"Invalid for_each argument", "Sensitive", "Key `for_each` by names that are no secret, such as `nonsensitive(toset(keys(…)))`, and look the secrets up by key."},
	{"Invalid for_each argument", "must be a map", "Give `for_each` a map, or a list of strings in `toset(…)`."},
	{"Invalid for_each set argument", "", "Give `for_each` a set of strings, or a map with a name for each item."},
	{"Invalid count argument", "until apply", "Decide `count` by a flag or list from the configuration, not by another resource's attribute."},
	{"Duplicate object key", "", "Add to the key whatever tells the two items apart, or remove the repeated item."},
	{"Ambiguous move statements", "", "Leave each address as the `from` of one `moved` block and the `to` of one."},
	{"Moved object still exists", "", "A `moved` block must start at an address that is no longer declared, so it cannot shift `count` indexes: switch to `for_each` and move each index to its key."},
	{"Cyclic dependency in move statements", "", "Start each `moved` block where the one before it ends: after a move from `a` to `b`, write `b[0]`, not `a[0]`."},
	{cannotDestroy, "", "It has `prevent_destroy`: undo what deletes or replaces it, add a `moved` block if only its address changed, or drop the setting if it is meant to go."},
	{"Cycle", "", "Remove one of the references or `depends_on` entries that make these wait for each other."},
	{"No value for required variable", "", "Set it in a tfvars file or in the workflow, or give it a default."},
	{"Null condition", "", "Pass `true` or `false`, or give the variable a default and `nullable = false`."},
	{"Module not installed", "", "Run `terraform init` before the plan. If it did run, it failed, and its output has the real error."},
	{"Inconsistent dependency lock file", "", "Run `terraform init -upgrade` and commit the lock file."},
	{"Error acquiring the state lock", "", "Plan again when the other run has ended, or pass `-lock-timeout`."},
	{unlogged, "", "It does not hold its errors: read them in the workflow's log, or upload the output of `terraform plan -json` beside it."},
}

func wayOut(f *failure) finding.Text {
	for _, way := range waysOut {
		if strings.HasPrefix(f.Summary, way.summary) && strings.Contains(f.Detail, way.detail) {
			return withCode(way.advice)
		}
	}
	return nil
}

func withCode(advice string) finding.Text {
	var text finding.Text
	for i, part := range strings.Split(advice, "`") {
		if part != "" {
			text = append(text, finding.Span{Text: part, Code: i%2 == 1})
		}
	}
	return text
}
