package checks_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks"
	"steadyplan/templates"
)

// TestGoldenReports pins every word, id and patch. A change that rewrites one says why in its commit.
func TestGoldenReports(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		var got bytes.Buffer
		must(0, templates.JSON(&got, checks.Run(c.request())))
		name := filepath.Join("testdata", "golden", c.name+".json")
		if *update {
			must(0, os.MkdirAll(filepath.Dir(name), 0o755))
			must(0, os.WriteFile(name, got.Bytes(), 0o644))
		}
		want, _ := os.ReadFile(name)
		if diff := cmp.Diff(string(want), got.String()); diff != "" {
			t.Errorf("%s differs; -update rewrites it:\n%s", name, diff)
		}
	})
}
