package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

func recordAll(ctx context.Context, box *sandbox, folders []string) error {
	for _, folder := range folders {
		if err := record(ctx, box, folder); err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
	}
	return nil
}

// record works on a copy, so that a failure leaves the old recording whole.
func record(ctx context.Context, box *sandbox, folder string) error {
	c, err := loadCase(folder)
	if err != nil {
		return err
	}
	draft := *c
	if draft.dir, err = os.MkdirTemp(box.scratch, ""); err != nil {
		return err
	}
	if err := copyTree(c.dir, draft.dir); err != nil {
		return err
	}
	if err := replaceRecording(&draft, nil); err != nil {
		return err
	}
	recording := tree{}
	// All states come first, since a plan may import from any of them.
	for _, spec := range c.plans {
		if !exists(c.path("base", spec.Root)) {
			continue
		}
		if recording[filepath.Join(spec.folder, stateFile)], err = applyBase(ctx, box, &draft, spec); err != nil {
			return err
		}
		if err := recording.write(draft.dir); err != nil {
			return err
		}
	}
	for _, spec := range c.plans {
		fmt.Printf("== %s\n", c.path(spec.folder))
		if err := planHead(ctx, box, &draft, spec, recording); err != nil {
			return err
		}
	}
	return replaceRecording(c, recording)
}

func replaceRecording(c *testCase, recording tree) error {
	stale := []string{c.path("downloaded")}
	for _, spec := range c.plans {
		stale = append(stale, c.path(spec.folder, stateFile), c.path(spec.folder, planFile), c.path(spec.folder, logFile))
	}
	for _, name := range stale {
		if err := os.RemoveAll(name); err != nil {
			return err
		}
	}
	return recording.write(c.dir)
}

func applyBase(ctx context.Context, box *sandbox, c *testCase, spec *planSpec) ([]byte, error) {
	base, err := box.openWorkspace(ctx, c, spec, c.path("base"))
	if err != nil {
		return nil, err
	}
	defer base.close()
	return base.apply(ctx)
}

// planHead adds a plan or its log to the recording, and the modules that the case's own plan downloaded.
func planHead(ctx context.Context, box *sandbox, c *testCase, spec *planSpec, recording tree) error {
	head, err := box.openWorkspace(ctx, c, spec, c.path("head"))
	if err != nil {
		return err
	}
	defer head.close()
	result, err := head.plan(ctx)
	if err != nil {
		return err
	}
	if spec == c.own() && exists(c.path("registry")) {
		modules, err := head.downloads()
		if err != nil {
			return err
		}
		for name, data := range modules {
			recording[filepath.Join("downloaded", name)] = data
		}
	}
	if result.log != nil {
		fmt.Println("The plan failed:", errorsIn(result.log))
	}
	if result.json == nil {
		recording[filepath.Join(spec.folder, logFile)] = result.log
		return nil
	}
	recording[filepath.Join(spec.folder, planFile)] = result.json
	return printChanges(result.json)
}

// replan plans a changed copy of head/ as the case or the peer in a folder was, and writes the plan to out if that is set.
func replan(ctx context.Context, box *sandbox, folder, source, out string) error {
	dir, peer := folder, "."
	if exists(filepath.Join(folder, "peer.json")) {
		whole, err := filepath.Abs(folder)
		if err != nil {
			return err
		}
		dir, peer = filepath.Join(whole, "..", ".."), filepath.Join("peers", filepath.Base(whole))
	}
	c, err := loadCase(dir)
	if err != nil {
		return err
	}
	which := slices.IndexFunc(c.plans, func(spec *planSpec) bool { return spec.folder == peer })
	if which < 0 {
		return fmt.Errorf("%s is not in the peers/ of a case", folder)
	}
	result, err := box.planCopy(ctx, c, c.plans[which], source)
	if err != nil {
		return err
	}
	if result.log != nil {
		return fmt.Errorf("the plan failed: %s", errorsIn(result.log))
	}
	if err := printChanges(result.json); err != nil || out == "" {
		return err
	}
	return os.WriteFile(out, result.json, 0o644)
}

func printChanges(plan []byte) error {
	planned, err := readChanges(plan)
	if err == nil {
		fmt.Println(planned)
	}
	return err
}
