package inputs

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

var errStillWrong = errors.New("the plan would still fail with the values corrected")

// fix mends every wrong value or none, since the plan fails while one is left.
func (d *diagnosis) fix(in *rule.Run) func(*finding.Finding) {
	if len(d.blamed) == 0 || d.guessed || slices.ContainsFunc(d.failures, func(f *failure) bool { return len(f.mismatches) == 0 }) {
		return nil
	}
	var edits []finding.Edit
	for _, mismatch := range d.blamed {
		correction, certain := d.mend(mismatch)
		if !certain {
			return nil
		}
		edits = append(edits, correction)
	}
	title := finding.Plural(len(mistakes(d.blamed)), "Correct the value", "Correct the values")
	return propose(in, title, edits, func(run *rule.Run, edited *source.Root) error {
		if run != in {
			return nil
		}
		if left, complete := shape.Mismatches(edited.With(edited.Repo, source.Options{FromFiles: source.AllVariables}), d.expected); len(left) > 0 || !complete {
			return errStillWrong
		}
		return nil
	})
}

func (d *diagnosis) mend(mismatch *shape.Mismatch) (correction finding.Edit, certain bool) {
	site := mismatch.LikelyCause.Site
	// A local can have readers that want it as it is, and of two unlike entries either may be the right one.
	if site == nil || site.Expr == nil || mismatch.Constraint.Alike || strings.HasPrefix(site.Path(), "local.") {
		return correction, false
	}
	file := d.root.File(site.Range.Filename)
	if file == nil || file.JSON || file.Broken || file.ReadOnly || d.holdsSecrets(file) {
		return correction, false
	}
	switch {
	case mismatch.LikelyCause.Kind == shape.OneForList && isOneElement(site.Expr):
		return edit.Replace(site.Expr.Range(), "["+file.Text(site.Expr.Range())+"]"), true
	case mismatch.LikelyCause.Kind == shape.Misspelt && mismatch.Constraint.Attribute != "" && hclsyntax.ValidIdentifier(mismatch.LikelyCause.Name):
		return edit.Replace(site.Key, strings.Replace(file.Text(site.Key), site.Name, mismatch.LikelyCause.Name, 1)), true
	default:
		return correction, false
	}
}

// isOneElement is false for what may mean none or several, such as "" or "a, b", and for a heredoc.
func isOneElement(expr hclsyntax.Expression) bool {
	value := source.Literal(expr)
	if where := expr.Range(); where.Start.Line != where.End.Line || value.Type() == cty.Bool {
		return false
	}
	return value.Type() != cty.String || value.AsString() != "" && !strings.ContainsAny(value.AsString(), ",;[ \n")
}

// holdsSecrets reports whether a tfvars or Terragrunt file sets a sensitive variable, which the lines around a patch could show.
func (d *diagnosis) holdsSecrets(file *source.File) bool {
	return !source.IsConfig(file.Path) && slices.ContainsFunc(d.root.Top.Module.Blocks("variable"), func(variable *source.Block) bool {
		return shape.IsSecret(variable) && regexp.MustCompile(`(^|[^\w-])`+regexp.QuoteMeta(variable.Name())+`"?\s*[=:]`).Match(file.Bytes)
	})
}
