package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"steadyplan/checks/plan"
)

// readPlans reads every argument, and fails if any of them cannot be read: a part of the plans is no review.
func readPlans(paths []string, stdin io.Reader) ([]*plan.Plan, error) {
	plans, faults := make([][]*plan.Plan, len(paths)), make([]error, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		if slices.Index(paths, path) < i {
			continue
		}
		group.Go(func() error {
			plans[i], faults[i] = readPath(path, stdin)
			return nil
		})
	}
	_ = group.Wait() // Faults are kept in order, so that all of them are shown.
	return slices.Concat(plans...), errors.Join(faults...)
}

func readPath(path string, stdin io.Reader) ([]*plan.Plan, error) {
	if path == "-" {
		return plan.Read(stdin, "standard input")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	origin := filepath.ToSlash(filepath.Clean(path))
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return plan.ReadFS(os.DirFS(path), origin)
	case info.Mode().IsRegular():
		return plan.ReadArchive(file, info.Size(), origin)
	default:
		return plan.Read(file, origin)
	}
}
