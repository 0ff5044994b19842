package bot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

func TestSplitIsOneFindingAndOneCommit(t *testing.T) {
	const name = "moves/split-root"
	split := bottest.Case(t, name)
	peer, err := os.ReadFile(filepath.Join(bottest.CaseDir(name), "peers", "messaging", "plan.json"))
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t)
	pull := w.OpenCase("acme/shop", split, fakegithub.PullOptions{})
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-app", split.Plan)
	run.Upload("tfplan-messaging", files{"plan.json": string(peer)})
	run.Complete("success")
	w.expect(pull, "failure")

	w.count("comments", len(pull.AppComments()), 1)
	comment := pull.AppComments()[0].Body
	w.count("findings", strings.Count(comment, "would be destroyed in `app` and created again in `messaging`"), 1)
	w.contains(comment, "apply `messaging` first")
	w.count("data-loss findings", strings.Count(comment, "data-loss"), 0)

	changed := w.applyFixes(pull, "app/main.tf", "messaging/main.tf")
	w.count("commits", w.Count("graphql/createCommitOnBranch"), 1)
	w.count("removed blocks", strings.Count(changed["app/main.tf"], "destroy = false"), 3)
	w.count("import blocks", strings.Count(changed["messaging/main.tf"], "import {"), 3)
}
