package match_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/source"
)

func moves(result *match.Result) []string {
	found := []string{}
	for _, pair := range result.Pairs {
		found = append(found, pair.Old.StateAddress().String()+" -> "+pair.New.Address.String())
	}
	slices.Sort(found)
	return found
}

// paired has the moves between types too.
func paired(p *plan.Plan, head, base *source.Root) *match.Result {
	side := &match.Side{Plan: p, Head: head, Base: base, Matches: match.Compute(p, head, base)}
	match.Across([]*match.Side{side})
	return side.Matches
}

// TestRecordedCases wants exactly the recorded moves with source, and no other move without it.
func TestRecordedCases(t *testing.T) {
	files, _ := filepath.Glob("../../testdata/cases/*/*/plan.json")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			type expected struct{ Rule string }
			spec := struct {
				Expect      []expected
				Root        string
				Moves       []struct{ From, To string }
				NeedsSource bool `json:"needs_source"`
			}{Root: "."}
			data, err := os.ReadFile(filepath.Join(dir, "case.json"))
			if err != nil || json.Unmarshal(data, &spec) != nil {
				t.Fatalf("unreadable case: %v", err)
			}
			if spec.Moves == nil && slices.ContainsFunc(spec.Expect, func(e expected) bool {
				return slices.Contains([]string{"index-shift", "missing-move", "breaking-upgrade"}, e.Rule)
			}) {
				t.Skip("the case leaves its moves to the golden report")
			}
			want := []string{}
			for _, move := range spec.Moves {
				want = append(want, move.From+" -> "+move.To)
			}
			slices.Sort(want)
			p := readPlan(t, file)
			p.Downloaded, _ = pack.Downloaded(os.DirFS(filepath.Join(dir, "downloaded")), nil, true)
			head := source.NewRepo(os.DirFS(filepath.Join(dir, "head"))).Root(spec.Root, p)
			base := head.In(source.NewRepo(os.DirFS(filepath.Join(dir, "base"))))
			if diff := cmp.Diff(want, moves(paired(p, head, base))); diff != "" {
				t.Errorf("with source (-want +got):\n%s", diff)
			}
			got := moves(paired(p, nil, nil))
			if spec.NeedsSource {
				want = slices.DeleteFunc(want, func(move string) bool { return !slices.Contains(got, move) })
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("without source (-want +got):\n%s", diff)
			}
		})
	}
}

func readPlan(t *testing.T, file string) *plan.Plan {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	plans, err := plan.Read(bytes.NewReader(data), file)
	if err != nil {
		t.Fatal(err)
	}
	return plans[0]
}
