package bot_test

import (
	"fmt"
	"testing"
)

func manyBuckets() buckets {
	many := buckets{"logs": "shop-logs"}
	for i := range 500 {
		many[fmt.Sprint("b", i)] = fmt.Sprint("shop-", i)
	}
	return many
}

func TestPlansPastTheMemoryBudget(t *testing.T) {
	for name, c := range map[string]struct {
		artifacts    int
		memory       int64
		state, words string
	}{
		"are reviewed if only the estimate is": {8, 48 << 20, "success", "8 plans"},
		"are refused":                          {40, 2 << 20, "failure", "the limit of 2 MB of memory"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.memory = c.memory
			w.restart()
			many := manyBuckets()
			pull := w.open("", prod(many))
			run := pull.StartRun(lint)
			for i := range c.artifacts {
				plan := planOf(many, many)
				// Whitespace counts in the estimate, and takes no memory.
				plan["plan.json"] += fmt.Sprintf("%*s", int(c.memory/8), "")
				run.Upload(fmt.Sprint("tfplan-envs-prod-", i), plan)
			}
			run.Complete("success")
			w.expect(pull, c.state, c.words)
			if downloads := w.Count("actions/download-artifact"); c.state == "success" && downloads != c.artifacts {
				t.Errorf("%d downloads of %d artifacts", downloads, c.artifacts)
			}
		})
	}
}
