package bot

import (
	"context"
	"slices"

	"steadyplan/bot/hub"
	"steadyplan/bot/snapshot"
	"steadyplan/bot/suggest"
	"steadyplan/checks/source"
)

// mostListedFiles is where GitHub's list of a pull request's files ends.
const mostListedFiles = 3000

// readChange finds out which files the change touches. It fetches none of them.
func (t *task) readChange(ctx context.Context, a *assessment) (err error) {
	if a.head, err = t.snapshot(ctx, a.sha); err != nil {
		return err
	}
	a.source = source.NewRepo(a.head)
	if a.pull == nil {
		return t.readGroupChange(ctx, a)
	}
	files, err := t.repo.Files(ctx, a.pull.Number)
	if err != nil {
		return err
	}
	a.baseID, a.diff = a.pull.Base.SHA, suggest.Diff{}
	for _, file := range files {
		a.diff[file.Name] = suggest.ParseHunks(file.Patch)
		if a.changed = append(a.changed, file.Name); file.Previous != "" {
			a.changed = append(a.changed, file.Previous)
		}
	}
	if len(files) >= a.pull.ChangedFiles && len(files) < mostListedFiles {
		return nil
	}
	// The list is cut short, and what it leaves out may be the Terraform.
	if a.base, _, err = t.mergeBase(ctx, a.pull); err != nil {
		return err
	}
	a.changed = slices.Compact(slices.Sorted(slices.Values(append(a.changed, a.head.Changed(a.base)...))))
	return nil
}

// readBase finds the repository as it was before the change, if GitHub still has it.
func (t *task) readBase(ctx context.Context, a *assessment) error {
	if a.base != nil {
		return nil
	}
	base, exact, err := t.mergeBase(ctx, a.pull)
	switch {
	case hub.Refused(err):
		return nil
	case err == nil && !exact:
		// What others have merged since is no part of this change.
		base = a.head.Reverting(a.changed, base)
	}
	a.base = base
	return err
}

// mergeBase falls back on the base branch as the pull request knows it, since a comparison of far-apart commits can fail.
func (t *task) mergeBase(ctx context.Context, pull *hub.Pull) (base *snapshot.Snapshot, exact bool, err error) {
	sha, _, err := t.repo.ForkPoint(ctx, pull.Base.SHA, pull.Head.SHA)
	if hub.Limited(err) {
		return nil, false, err
	}
	if exact = err == nil; !exact {
		sha = pull.Base.SHA
	}
	base, err = t.snapshot(ctx, sha)
	return base, exact, err
}

func (t *task) snapshot(ctx context.Context, sha string) (*snapshot.Snapshot, error) {
	entries, err := t.repo.Tree(ctx, sha)
	if err != nil {
		return nil, err
	}
	return t.store.New(sha, entries), nil
}
