package inputs

import (
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

const cannotDestroy = "Instance cannot be destroyed"

// protectedDeletes recovers the one kind of error that a saved plan and its source show between them.
func protectedDeletes(in *rule.Run) []plan.Diagnostic {
	var errors []plan.Diagnostic
	for _, change := range in.Plan.Changes {
		if !change.Deletes() || change.Deposed != "" {
			continue
		}
		if block := in.Head.Block(change.Address); block != nil && preventsDestroy(block) {
			errors = append(errors, plan.Diagnostic{
				Summary: cannotDestroy, Address: change.Address.String(),
				File: fromRoot(in.Head.Dir, block.File.Path), Line: block.Range.Start.Line,
			})
		}
	}
	return errors
}

func preventsDestroy(block *source.Block) bool {
	for _, lifecycle := range block.Nested("lifecycle") {
		if setting := lifecycle.Body.Attributes["prevent_destroy"]; setting != nil && source.IsTrue(setting.Expr) {
			return true
		}
	}
	return false
}

// fromRoot returns a path that leads from the root module to a file of the repository.
func fromRoot(root, file string) string {
	if root == "." {
		return file
	}
	return strings.Repeat("../", strings.Count(root, "/")+1) + file
}

// protectedAddress returns the instance that prevent_destroy kept, which Terraform names only in the detail.
func protectedAddress(d plan.Diagnostic) (string, bool) {
	subject, _, ok := strings.Cut(strings.Replace(d.Detail, " has lifecycle.prevent", " has prevent", 1), " has prevent_destroy set")
	return strings.TrimPrefix(strings.TrimPrefix(subject, "Resource "), "instance "), ok && strings.HasPrefix(subject, "Resource ")
}
