// Package worktree is the command line's hand on the user's checkout: git, writing files, and running Terraform.
//
// It is part of the steadyplan program and is no public API.
package worktree

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// TopLevel returns the top of the git checkout that holds the working directory, or else ".".
func TopLevel() string {
	dir, err := os.Getwd()
	for err == nil {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return "."
}

// sourceEndings are those of the files that HCL is written in or commonly reads. A linked folder has none.
var sourceEndings = []string{"", ".tf", ".tofu", ".tfvars", ".hcl", ".json", ".yaml", ".yml", ".csv", ".txt", ".tpl", ".tftpl", ".tmpl"}

// ExportMergeBase writes dir's Terraform source, as it was where HEAD branched from ref, into an empty folder,
// and returns where in that folder it is. The checkout's own index and files are left alone.
func ExportMergeBase(ctx context.Context, dir, ref, into string) (string, error) {
	commit, err := git(ctx, dir, nil, "", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%q is neither a folder nor a commit of the repository; in a shallow clone, fetch it first", ref)
	}
	// A shallow clone may not reach the merge base, and the ref itself is then the nearest thing to it.
	if shared, err := git(ctx, dir, nil, "", "merge-base", commit, "HEAD"); err == nil {
		commit = shared
	}
	places, err := git(ctx, dir, nil, "", "rev-parse", "--absolute-git-dir", "--show-prefix")
	if err != nil {
		return "", err
	}
	gitDir, prefix, _ := strings.Cut(places, "\n")
	tree := filepath.Join(into, "tree")
	exported := filepath.Join(tree, filepath.FromSlash(prefix))
	if err := os.MkdirAll(exported, 0o700); err != nil {
		return "", err
	}
	env := []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + tree, "GIT_INDEX_FILE=" + filepath.Join(into, "index"), "GIT_LFS_SKIP_SMUDGE=1"}
	if _, err := git(ctx, tree, env, "", "read-tree", "--no-sparse-checkout", commit); err != nil {
		return "", err
	}
	listing, err := git(ctx, tree, env, "", "ls-files", "-z")
	if err != nil {
		return "", err
	}
	names := slices.DeleteFunc(strings.Split(listing, "\x00"), func(name string) bool {
		return name == "" || !strings.HasPrefix(name, prefix) || !slices.Contains(sourceEndings, path.Ext(name))
	})
	_, err = git(ctx, tree, env, strings.Join(names, "\x00"), "checkout-index", "--force", "-z", "--stdin")
	return exported, err
}

func git(ctx context.Context, dir string, env []string, input string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	var complaint bytes.Buffer
	command.Dir, command.Env, command.Stdin, command.Stderr = dir, append(os.Environ(), env...), strings.NewReader(input), &complaint
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
