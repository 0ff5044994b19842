package refactor

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// stateOf reads objects written "from>want", or "from>" for one that goes, and moved blocks written "from>to".
func stateOf(t *testing.T, objects, blocks string) *State {
	t.Helper()
	path := func(text string) addrs.Path {
		address, err := addrs.ParseAddress(text)
		if err != nil {
			t.Fatal(err)
		}
		return addrs.PathOf(address)
	}
	var text strings.Builder
	for block := range strings.FieldsSeq(blocks) {
		from, to, _ := strings.Cut(block, ">")
		fmt.Fprintf(&text, "moved {\n  from = %s\n  to   = %s\n}\n", from, to)
	}
	state := &State{Root: source.NewRepo(fstest.MapFS{"main.tf": {Data: []byte(text.String())}}).Root(".", &plan.Plan{})}
	for object := range strings.FieldsSeq(objects) {
		from, want, _ := strings.Cut(object, ">")
		if from == "" {
			state.Instances, state.Vacant = append(state.Instances, path(want)), append(state.Vacant, path(want))
			continue
		}
		each := Object{State: path(from), Planned: path(from)}
		if want != "" {
			each.Want = path(want)
			state.Instances = append(state.Instances, each.Want)
		}
		state.Objects = append(state.Objects, each)
	}
	return state
}

// The verdicts are Terraform's own on the same blocks.
func TestCheckJudgesAsTerraformDoes(t *testing.T) {
	for _, test := range []struct {
		objects, blocks string
		want            error
	}{
		{"t.x>t.z", "t.y>t.z t.x>t.y", nil},
		{`t.x[0]>t.y["a"]`, `t.x>t.y t.y[0]>t.y["a"]`, nil},
		{`t.x[0]>t.y["a"]`, `t.x>t.y t.x[0]>t.y["a"]`, errCycle},
		{"module.m.t.x>module.n.t.y", "module.n.t.x>module.n.t.y module.m>module.n", nil},
		{"module.m.t.x>module.n.t.y", "module.m>module.n module.m.t.x>module.n.t.y", errCycle},
		{"t.x>t.z", "t.x>t.z t.y>t.z", errAmbiguous},
		{"t.x[1]>t.x[0] t.x[2]>t.x[1]", "t.x[1]>t.x[0]", errDeclared},
		{"t.x[1]>t.x[0] t.x[0]>", "t.x[1]>t.x[0]", errOccupied},
		{`module.m["a"].t.x>module.m["a"].t.y`, "module.m.t.x>module.m.t.y", errMisplaced},
		{"t.x>t.x[0]", "", nil},
		{"t.x>t.x[0] t.y>t.x[1]", "t.y>t.x[1]", errMisplaced},
		{`t.x>t.x["a"]`, "", errMisplaced},
	} {
		if got := Check(stateOf(t, test.objects, test.blocks)); !errors.Is(got, test.want) {
			t.Errorf("%s with %s: got %v, want %v", test.objects, test.blocks, got, test.want)
		}
	}
}

func TestSolveWritesTheFewestBlocks(t *testing.T) {
	for objects, want := range map[string]string{
		"t.x[0]>t.y[0] t.x[1]>t.y[1] t.x[2]>":                                     "t.x>t.y",
		"t.x[0]>t.y[0] t.x[1]>t.y[1] t.x[2]> >t.y[2]":                             "t.x[0]>t.y[0] t.x[1]>t.y[1]",
		"t.x[0]>t.y[1] t.x[1]>t.y[0]":                                             "t.x[0]>t.y[1] t.x[1]>t.y[0]",
		"t.x>t.x[0] t.y>t.x[1]":                                                   "t.x>t.x[0] t.y>t.x[1]",
		"module.m[0].t.x>module.n[0].t.x module.m[1].t.x>module.n[1].t.x":         "module.m>module.n",
		`module.m.t.x>module.n["a"].t.x module.m.t.y>module.n["a"].t.y`:           `module.m>module.n["a"]`,
		"module.m.t.x>module.n.t.y module.m.t.z>module.n.t.z":                     "module.m>module.n module.n.t.x>module.n.t.y",
		"module.m.t.x>module.n.t.x module.m.t.y>module.m.t.y":                     "module.m.t.x>module.n.t.x",
		"module.m.t.x>module.n.t.x module.n.t.y>module.n.t.y":                     "module.m.t.x>module.n.t.x",
		"module.m.t.x>module.m.module.in.t.x module.m.t.y>module.m.module.in.t.y": "module.m.t.x>module.m.module.in.t.x module.m.t.y>module.m.module.in.t.y",
	} {
		changes, err := Solve(Problem{States: []*State{stateOf(t, objects, "")}, Planned: func(string) bool { return true }})
		var blocks []string
		for _, change := range changes {
			words := strings.Fields(change.Edits[0].Text)
			blocks = append(blocks, words[4]+">"+words[7])
		}
		if got := strings.Join(blocks, " "); err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s", objects, got, err, want)
		}
	}
}
