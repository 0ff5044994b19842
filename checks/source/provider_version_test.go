package source

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/plan"
)

func TestProviderPredatesByItsConstraint(t *testing.T) {
	for constraint, want := range map[string]bool{
		"": false, ">= 4.0.0": false, "~> 6.0": false, "~> 7.2.0": false, "> 7.0.0, < 8.0.0": false, "6.39.0": false,
		"~> 5.0": true, "~> 6.38.0": true, ">= 5.0.0, < 6.39.0": true, "6.1.0": true,
	} {
		p := &plan.Plan{Config: &tfjson.Config{ProviderConfigs: map[string]*tfjson.ProviderConfig{
			"google": {Name: "google", VersionConstraint: constraint}, "aws": {Name: "aws", VersionConstraint: "~> 5.0"},
		}}}
		if got := ProviderPredates(p, nil, "google", "6.39.0"); got != want {
			t.Errorf("%q: got %t", constraint, got)
		}
	}
}
