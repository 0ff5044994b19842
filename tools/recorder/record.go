package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func record(folder, scratch string) error {
	for _, stale := range []string{stateFile, "plan.json", "plan.log"} {
		if err := os.RemoveAll(filepath.Join(folder, stale)); err != nil {
			return err
		}
	}
	if _, err := os.Stat(filepath.Join(folder, "base")); err == nil {
		if err := applyBase(folder, scratch); err != nil {
			return err
		}
	}
	head, err := openWorkspace(folder, filepath.Join(folder, "head"), scratch)
	if err != nil {
		return err
	}
	output, err := head.plan(head.KeepErroredPlan)
	if err != nil {
		fmt.Println("The plan failed; see plan.log.")
		return os.WriteFile(filepath.Join(folder, "plan.log"), output, 0o644)
	}
	return publish(output, filepath.Join(folder, "plan.json"))
}

func applyBase(folder, scratch string) error {
	base, err := openWorkspace(folder, filepath.Join(folder, "base"), scratch)
	if err != nil {
		return err
	}
	flags := slices.DeleteFunc(slices.Clone(base.PlanArgs), func(arg string) bool { return !strings.HasPrefix(arg, "-var") })
	flags = append(flags, "-no-color", "-input=false")
	if _, err := base.run(append([]string{"apply", "-auto-approve"}, flags...)...); err != nil {
		return err
	}
	if _, err := base.run(append([]string{"plan", "-detailed-exitcode"}, flags...)...); err != nil && !base.BaseNeverSettles {
		return fmt.Errorf("base/ does not plan clean after its apply: %w", err)
	}
	for _, address := range base.Taint {
		if _, err := base.run("taint", address); err != nil {
			return err
		}
	}
	return copyFile(filepath.Join(base.dir, stateFile), filepath.Join(folder, stateFile))
}

func replan(folder, source, out, scratch string) error {
	changed, err := openWorkspace(folder, source, scratch)
	if err != nil {
		return err
	}
	output, err := changed.plan(false)
	if err != nil {
		return err
	}
	return publish(output, out)
}

// publish prints a plan's actions and totals, and writes it to the file if one is named.
func publish(plan []byte, file string) error {
	var decoded struct {
		Changes []struct {
			Address  string `json:"address"`
			Previous string `json:"previous_address"`
			Change   struct {
				Actions []string `json:"actions"`
			} `json:"change"`
		} `json:"resource_changes"`
	}
	if err := json.Unmarshal(plan, &decoded); err != nil {
		return err
	}
	totals := map[string]int{}
	for _, change := range decoded.Changes {
		for _, action := range change.Change.Actions {
			totals[action]++
		}
		if actions := strings.Join(change.Change.Actions, ","); change.Previous != "" {
			fmt.Printf("%-14s %s (moved from %s)\n", actions, change.Address, change.Previous)
		} else if actions != "no-op" {
			fmt.Printf("%-14s %s\n", actions, change.Address)
		}
	}
	fmt.Printf("%d to create, %d to update, %d to delete\n", totals["create"], totals["update"], totals["delete"])
	if file == "" {
		return nil
	}
	return os.WriteFile(file, plan, 0o644)
}
