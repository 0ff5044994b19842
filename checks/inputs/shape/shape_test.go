package shape_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// Terraform applied the base of every recorded case, so nothing in one can fail.
func TestWhatTerraformAppliedHasNoFaults(t *testing.T) {
	bases, _ := filepath.Glob("../../../testdata/cases/*/*/base")
	if len(bases) == 0 {
		t.Fatal("found no cases")
	}
	for _, base := range bases {
		spec := struct {
			Root string
			Args []string `json:"plan_args"`
		}{Root: "."}
		data, err := os.ReadFile(filepath.Join(base, "../case.json"))
		if err != nil || json.Unmarshal(data, &spec) != nil {
			t.Fatalf("%s has no readable case.json", base)
		}
		failed := &plan.Plan{Failed: true}
		for _, arg := range spec.Args {
			if file, ok := strings.CutPrefix(arg, "-var-file="); ok {
				failed.VarFiles = append(failed.VarFiles, file)
			}
		}
		if root := source.NewRepo(os.DirFS(base)).Root(spec.Root, failed); root != nil {
			if mismatches, complete := shape.Mismatches(root, nil); len(mismatches) > 0 || !complete {
				t.Errorf("%s: %d faults, complete: %t", base, len(mismatches), complete)
			}
		}
	}
}

func TestClosest(t *testing.T) {
	for name, want := range map[string]string{
		"key": "keys", "anme": "name", "Retention-Days": "retention_days", "retnetion_day": "", "member": "members",
		"id": "", "zone": "", "name": "",
	} {
		if got := shape.Closest(name, []string{"keys", "name", "ip", "members", "retention_days"}); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
