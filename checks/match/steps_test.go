package match

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

func recordedCases(t *testing.T) map[string]func() *matcher {
	t.Helper()
	files, _ := filepath.Glob("../../testdata/cases/*/*/plan.json")
	cases := map[string]func() *matcher{}
	for _, file := range files {
		dir := filepath.Dir(file)
		data, _ := os.ReadFile(file)
		plans, err := plan.Read(bytes.NewReader(data), file)
		if err != nil {
			t.Fatal(err)
		}
		settings := struct{ Root string }{"."}
		if data, _ = os.ReadFile(dir + "/case.json"); json.Unmarshal(data, &settings) != nil {
			t.Fatal(dir)
		}
		head := source.NewRepo(os.DirFS(dir+"/head")).Root(settings.Root, plans[0])
		base := head.In(source.NewRepo(os.DirFS(dir + "/base")))
		cases[filepath.Base(dir)] = func() *matcher { return newMatcher(plans[0], head, base) }
		cases[filepath.Base(dir)+" without source"] = func() *matcher { return newMatcher(plans[0], nil, nil) }
	}
	return cases
}

// The golden reports hold what each case gives. This shows that they would notice the loss of any step.
func TestEachStepDecidesSomeCase(t *testing.T) {
	cases := recordedCases(t)
	for i, left := range steps {
		decided := false
		for _, open := range cases {
			with, without := open(), open()
			without.steps = slices.Delete(slices.Clone(steps), i, i+1)
			with.solve()
			without.solve()
			if a, b := with.result(), without.result(); !slices.Equal(a.Pairs, b.Pairs) || !maps.Equal(a.spared, b.spared) {
				decided = true
				break
			}
		}
		if !decided {
			t.Errorf("no case needs the step %q", left.name)
		}
	}
}
