package main

import (
	"context"
	"os"
)

// replanner plans changed copies of one case's head/. Equal copies are planned once, since a plan takes seconds.
type replanner struct {
	box  *sandbox
	c    *testCase
	done []replanned
}

type replanned struct {
	spec   *planSpec
	source tree
	result planResult
}

func (r *replanner) plan(ctx context.Context, spec *planSpec, folder string) (planResult, error) {
	source, err := readTree(os.DirFS(folder), leftovers...)
	if err != nil {
		return planResult{}, err
	}
	for _, earlier := range r.done {
		if earlier.spec == spec && len(source.changedSince(earlier.source)) == 0 {
			return earlier.result, nil
		}
	}
	result, err := r.box.planCopy(ctx, r.c, spec, folder)
	if err == nil {
		r.done = append(r.done, replanned{spec, source, result})
	}
	return result, err
}
