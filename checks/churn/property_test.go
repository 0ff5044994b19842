package churn_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks"
	"steadyplan/checks/churn"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

var (
	rounds = flag.Int("rounds", 20, "how many random configurations TestSurvivorsKeepTheirIDs tries")
	seed   = flag.Uint64("seed", 1, "the seed of those configurations")

	ownRules = []*rule.Rule{churn.IndexShift, churn.MissingMove, churn.PositionalKey}
)

// roundsPerRoot configurations share a root. That saves starting Terraform, and their fixes must then hold together.
const roundsPerRoot = 10

// round is one configuration before and after its change.
type round struct {
	before, after design
	edits         []string
}

// TestSurvivorsKeepTheirIDs applies random configurations, changes them at random, fixes them and plans again.
func TestSurvivorsKeepTheirIDs(t *testing.T) {
	survivors, saved := 0, 0
	for first := 0; first < *rounds; first += roundsPerRoot {
		t.Run(fmt.Sprint("from_", first), func(t *testing.T) {
			batch := batchFrom(first)
			// Every other root is reviewed without its base.
			kept, rescued := play(t, batch, first/roundsPerRoot%2 == 0)
			survivors, saved = survivors+kept, saved+rescued
		})
	}
	t.Logf("%d rounds: %d survivors kept their ids, of which the unfixed plans destroyed %d", *rounds, survivors, saved)
}

func batchFrom(first int) []round {
	var batch []round
	for n := first; n < min(first+roundsPerRoot, *rounds); n++ {
		random := rand.New(rand.NewPCG(*seed, uint64(n)))
		r := round{before: randomDesign(random, fmt.Sprint("r", n))}
		r.after, r.edits = r.before.changed(random)
		batch = append(batch, r)
	}
	return batch
}

func filesOfBatch(batch []round) (before, after map[string]string) {
	before, after = map[string]string{}, map[string]string{}
	for _, r := range batch {
		maps.Copy(before, r.before.files())
		maps.Copy(after, r.after.files())
	}
	return before, after
}

func play(t *testing.T, batch []round, withBase bool) (survivors, saved int) {
	before, after := filesOfBatch(batch)
	w := newWorkspace(t)
	w.checkOut(before)
	w.apply()
	var request checks.Request
	if withBase {
		request.Base = os.DirFS(w.dir)
	}
	w.checkOut(after)
	unfixedJSON, unfixed := w.plan()
	request.Plans = []*plan.Plan{unfixed}
	findings, _ := w.fix(request)
	for _, f := range findings {
		if f.Fix == nil && f.Blocks() {
			t.Errorf("no fix for: %s", f.Message())
		}
	}
	if _, changed := w.fix(request); changed > 0 {
		t.Errorf("a second fix with the same plan changed %d files", changed)
	}
	w.run("fmt", "-check", "-diff", "-recursive")
	fixedJSON, fixed := w.plan()
	if diff := cmp.Diff(outputs(t, unfixedJSON), outputs(t, fixedJSON)); diff != "" {
		t.Errorf("the fixes changed outputs:\n%s", diff)
	}

	return countSurvivors(t, batch, unfixed, fixed)
}

// countSurvivors fails for each object that is still wanted and that the fixed plan touches.
func countSurvivors(t *testing.T, batch []round, unfixed, fixed *plan.Plan) (survivors, saved int) {
	t.Helper()
	destroyed := map[string]bool{}
	for _, change := range unfixed.Changes {
		destroyed[change.Before.Attr("id").Shown()] = change.Deletes()
	}
	for _, r := range batch {
		for _, change := range survivorsOf(r, fixed) {
			if !change.Actions.NoOp() {
				t.Errorf("%s (%s; style %d to %d; %v to %v): %s is planned to %v", r.before.id, strings.Join(r.edits, ", "),
					r.before.style, r.after.style, r.before.entries, r.after.entries, change.StateAddress(), change.Actions)
				continue
			}
			if survivors++; destroyed[change.Before.Attr("id").Shown()] {
				saved++
			}
		}
	}
	return survivors, saved
}

// survivorsOf returns the changes to the objects whose entries are still listed, and to their children.
func survivorsOf(r round, p *plan.Plan) []*plan.Change {
	byTrigger := map[string]*plan.Change{}
	for _, change := range p.Changes {
		byTrigger[change.Before.Attr("triggers_replace").Shown()] = change
	}
	var survivors []*plan.Change
	for _, tag := range r.after.tags() {
		for change := byTrigger[tag]; change != nil; change = byTrigger[change.Before.Attr("id").Shown()] {
			survivors = append(survivors, change)
		}
	}
	return survivors
}

func outputs(t *testing.T, planJSON []byte) map[string]struct{ After any } {
	t.Helper()
	var shown struct {
		Outputs map[string]struct{ After any } `json:"output_changes"`
	}
	if err := json.Unmarshal(planJSON, &shown); err != nil {
		t.Fatal(err)
	}
	return shown.Outputs
}
