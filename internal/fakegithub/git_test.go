package fakegithub_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"steadyplan/internal/bottest"
	fake "steadyplan/internal/fakegithub"
	"steadyplan/internal/need"
)

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.Command(need.Program(t, "git"), args...)
	command.Dir, command.Env = dir, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return strings.TrimSuffix(string(output), "\n")
}

func TestHashesAndHunksAreGits(t *testing.T) {
	before := fake.Files{
		"near": numbered(30), "far": numbered(30), "ends": numbered(9), "unended": "a\nb", "emptied": "a\n", "filled": "",
		"dir/a": "1\n", "dir.tf": "2\n", "dir0": "3\n",
	}
	after := fake.Files{
		"near": numbered(30, 5, 12), "far": numbered(30, 5, 13), "ends": "new\n" + numbered(8), "unended": "a\nc", "emptied": "", "filled": "a\nb\n",
	}
	w := newWorld(t, fake.Options{}, before)
	dir := bottest.WriteFiles(t, before)
	git(t, dir, "init")
	git(t, dir, "add", ".")
	w.get("~/git/trees/main").has(object{"sha": git(t, dir, "write-tree")})

	diffs, changed := w.repo.OpenPull(fake.PullOptions{Files: after}).Diff(), bottest.WriteFiles(t, after)
	if len(diffs) != len(after) {
		t.Fatalf("%d files changed, want %d", len(diffs), len(after))
	}
	for _, diff := range diffs {
		_, want, _ := strings.Cut(git(t, dir, "--work-tree", changed, "-c", "diff.default.xfuncname=^none$", "diff", "--", diff.Path), "\n@@")
		if got := diff.Patch(); got != "@@"+want {
			t.Errorf("%s has the patch\n%s\nand git's is\n@@%s", diff.Path, got, want)
		}
	}
}

func TestRenamesBinariesAndLargeDiffs(t *testing.T) {
	w := newWorld(t, fake.Options{}, fake.Files{"old.tf": numbered(10), "gone.tf": "gone\n"})
	w.repo.OpenPull(fake.PullOptions{Files: fake.Files{
		"old.tf": fake.Deleted, "gone.tf": fake.Deleted, "new.tf": numbered(10, 1), "a.bin": "\x00", "large": numbered(3001),
	}})
	w.get("~/pulls/1/files").has(object{
		"#": 4, "0.patch": nil, "1.status": "removed", "2.patch": nil, "2.additions": 3001,
		"3.status": "renamed", "3.previous_filename": "old.tf", "3.changes": 2,
	})
}

func TestARecursiveTreeIsTruncatedAndItsSubtreesAreNot(t *testing.T) {
	w := newWorld(t, fake.Options{TreeLimit: 3}, fake.Files{"a/1": "one", "a/2": fake.Symlink("1"), "b": fake.Executable("")})
	w.get("~/git/trees/main?recursive=false").has(object{"truncated": true, "tree.#": 3, "tree.2.path": "a/2", "tree.2.mode": "120000"})
	top := w.get("~/git/trees/main").has(object{"truncated": false, "tree.#": 2, "tree.1.mode": "100755"})
	sha := w.get("~/git/trees/%s?recursive=1", top.text("tree.0.sha")).has(object{"truncated": false, "tree.0.size": 3}).text("tree.0.sha")

	w.get("~/git/blobs/%s", sha).has(object{"content": "b25l\n"})
	if got := w.accepting("application/vnd.github.raw+json").get("~/git/blobs/%s", sha).body; string(got) != "one" {
		t.Errorf("the raw blob is %q", got)
	}
}

func TestContents(t *testing.T) {
	w := newWorld(t, fake.Options{}, fake.Files{"d/a": "one", "d/link": fake.Symlink("a"), "large": strings.Repeat("x", 1<<20+1)})
	w.repo.Commit("topic/x", fake.Files{"d/a": "two"})
	w.get("~/contents/d/link").has(object{"content": "b25l\n"})
	w.get("~/contents/d/a?ref=topic/x").has(object{"content": "dHdv\n"})
	w.get("~/contents/d").has(object{"#": 2, "1.type": "symlink"})
	w.get("~/contents/large").has(object{"content": "", "encoding": "none"})
	w.get("~/contents/d/missing").expect(http.StatusNotFound)
}

func TestCompareStartsAtTheMergeBase(t *testing.T) {
	w := newWorld(t, fake.Options{}, nil)
	fork := w.repo.Commit("main", fake.Files{"a": "1"})
	pull := w.repo.OpenPull(fake.PullOptions{Files: fake.Files{"b": "2"}, Fork: true})
	tip := w.repo.Commit("main", fake.Files{"c": "3"})
	w.get("~/compare/main...%s", pull.Head()).has(object{"status": "diverged", "merge_base_commit.sha": fork, "files.#": 1, "commits.#": 1})
	w.get("~/pulls/1").has(object{"base.sha": fork})
	w.get("~/compare/main...%s", pull.Rebase()).has(object{"status": "ahead", "merge_base_commit.sha": tip, "files.#": 1})
}

func TestATarballIsWhatGitArchiveMakes(t *testing.T) {
	w := newWorld(t, fake.Options{}, fake.Files{
		".gitattributes": "hidden export-ignore\n*.bat eol=crlf\n", "d/.gitattributes": "/*.tf export-ignore\n",
		"hidden/a": "", "d/a.tf": "", "d/e/b.tf": "kept", "run.bat": "a\n",
		"link": fake.Symlink("d"), "vendor": fake.Submodule(strings.Repeat("a", 40)),
	})
	link := w.get("~/tarball/main").expect(http.StatusFound).header.Get("Location")
	unzipped, err := gzip.NewReader(bytes.NewReader(w.as("").get("%s", link).expect(http.StatusOK).body))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	archive := tar.NewReader(unzipped)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		if _, name, _ := strings.Cut(header.Name, "/"); name != "" && !strings.HasSuffix(name, ".gitattributes") {
			content, _ := io.ReadAll(archive)
			got[name] = string(content) + header.Linkname
		}
	}
	want := map[string]string{"d/": "", "d/e/": "", "d/e/b.tf": "kept", "link": "d", "run.bat": "a\r\n", "vendor/": ""}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	w.advance(6 * time.Minute)
	w.as("").get("%s", link).expect(http.StatusForbidden)
}
