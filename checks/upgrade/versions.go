package upgrade

import (
	"slices"

	"github.com/hashicorp/go-version"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

func requiredVersions(module *source.Module) version.Constraints {
	var all version.Constraints
	for _, settings := range module.Blocks("terraform") {
		if text := source.Literal(settings.Argument("required_version")); text.Type() == cty.String && text.IsKnown() && !text.IsNull() {
			constraints, _ := version.NewConstraint(text.AsString()) // Terraform itself reports one that is malformed.
			all = append(all, constraints...)
		}
	}
	return all
}

// SupportsOldTerraform reports whether a module's required_version admits a release from before moved and nullable.
func SupportsOldTerraform(module *source.Module) bool {
	required := requiredVersions(module)
	return len(required) > 0 && slices.ContainsFunc([]string{"0.12.31", "0.13.7", "0.14.11", "0.15.5", "1.0.11"}, func(release string) bool {
		return required.Check(version.Must(version.NewVersion(release)))
	})
}
