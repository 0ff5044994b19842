package bot_test

import (
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"

	"steadyplan/internal/fakegithub"
)

// monorepo opens a pull request that renames a bucket in each of 60 roots, among 1,000 source files, and plans it.
func monorepo(w *world) *fakegithub.Pull {
	start, change := files{}, files{}
	for i := range 940 {
		start[fmt.Sprintf("modules/m%d/f%d.tf", i/10, i%10)] = fmt.Sprintf("variable \"v%d\" {\n  type    = string\n  default = \"%d\"\n}\n", i, i) +
			buckets{fmt.Sprint("a", i): "a", fmt.Sprint("b", i): "b", fmt.Sprint("c", i): "c"}.hcl()
	}
	plans := map[string]files{}
	for i := range 60 {
		name, root := fmt.Sprint("shop-", i), fmt.Sprint("envs/e", i)
		before, after := buckets{"logs": name}, buckets{"audit": name}
		start[root+"/main.tf"], change[root+"/main.tf"] = before.hcl(), after.hcl()
		plans[fmt.Sprint("tfplan-envs-e", i)] = planOf(before, after)
	}
	pull := w.NewRepo("example/monorepo", start).OpenPull(fakegithub.PullOptions{Files: change})
	run := pull.StartRun(fakegithub.RunOptions{})
	for name, artifact := range plans {
		run.Upload(name, artifact)
	}
	run.Complete("success")
	return pull
}

func TestMonorepoTakesUnderAHundredCalls(t *testing.T) {
	w := newWorld(t)
	w.expect(monorepo(w), "failure", "60 errors in 60 plans")
	if calls := w.Count(""); calls >= 100 {
		t.Errorf("%d calls", calls)
	}
	w.count("single files", w.Count("git/get-blob"), 0)
}

func BenchmarkMonorepo(b *testing.B) {
	for range b.N {
		b.StopTimer()
		w := newWorld(b)
		pull := monorepo(w)
		b.StartTimer()
		w.expect(pull, "failure")
		b.ReportMetric(float64(w.Count("")), "calls")
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "MB-peak")
}

// padded adds enough files for the tarball to be worth fetching.
func padded(change files) files {
	all := maps.Clone(change)
	for i := range 10 {
		all[fmt.Sprintf("envs/prod/pad%d.tf", i)] = fmt.Sprintf("locals { pad%d = 1 }\n", i)
	}
	return all
}

func TestFilesThatTheTarballHidesAreFetchedSingly(t *testing.T) {
	w := newWorld(t)
	change := padded(prod(renamed))
	change[".gitattributes"] = "envs/prod/main.tf export-ignore\n"
	pull := w.open("", change)
	planProd(pull, renamed)
	w.expectOneOfEach(pull)
	w.count("tarballs", w.Count("blob/tarball"), 1)
	w.count("single files", w.Count("git/get-blob"), 1)
}

func TestSourceIsReadWithoutTheOptionalCalls(t *testing.T) {
	w := newWorldWith(t, fakegithub.Options{TreeLimit: 12})
	for _, op := range []string{"repos/download-tarball-archive", "repos/compare-commits", "repos/list-pull-requests-associated-with-commit"} {
		w.Inject(fakegithub.Fault{Op: op, Status: 404, Times: fakegithub.Always})
	}
	pull := w.open("", padded(prod(renamed)))
	planProd(pull, renamed)
	w.expectOneOfEach(pull)
}

func TestTerraformBeyondTheListOfFilesIsSeen(t *testing.T) {
	w := newWorld(t)
	change := prod(grown)
	for i := range 3000 {
		change[fmt.Sprintf("docs/%d.md", i)] = "x"
	}
	w.expect(w.open("", change), "in_progress", "`envs/prod`")
}

func TestSourcePastALimitDoesNotPass(t *testing.T) {
	for says, content := range map[string]string{
		"limit of 8 MB":         strings.Repeat("#", 8<<20+1),
		"leaves the repository": fakegithub.Symlink("../../../outside.tf"),
		"leads in a circle":     fakegithub.Symlink("extra.tf"),
	} {
		t.Run(says, func(t *testing.T) {
			w := newWorld(t)
			change := prod(grown)
			change["envs/prod/extra.tf"] = content
			pull := w.open("", change)
			planProd(pull, grown)
			w.expect(pull, "failure", says)
		})
	}
}

func TestLargeArtifactIsReadThroughAFile(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	run := pull.StartRun(fakegithub.RunOptions{})
	padding := strings.Repeat(" ", 17<<20)
	run.UploadRaw("tfplan-envs-prod", []byte(strings.Replace(planOf(original, grown)["plan.json"], ",", ","+padding, 1)))
	run.Complete("success")
	w.expect(pull, "success", "1 plan")
}
