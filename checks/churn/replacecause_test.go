package churn

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

func TestReplaceCauseChains(t *testing.T) {
	for name, want := range map[string][]finding.Link{
		"replace-cause-network-name": {
			{From: "google_compute_network.main", To: "google_compute_subnetwork.this", Via: "network"},
			{From: "google_compute_subnetwork.this", To: "google_compute_address.internal_lb", Via: "subnetwork"},
		},
		"replace-cause-depends-on": {
			{From: "module.app_network.data.google_compute_network.this", To: "module.app_network.google_compute_subnetwork.app", Via: "network"},
		},
		"count-subnet-chain-aws": nil,
	} {
		plans, err := plan.ReadFS(os.DirFS("../../testdata/cases/churn/"+name), name)
		if err != nil {
			t.Fatal(err)
		}
		var got []finding.Link
		for _, f := range append(ReplaceCause.Run(inputAmong(plans[0])), NeedlessReplace.Run(inputAmong(plans[0]))...) {
			got = append(got, f.Chain...)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
