package main

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strings"
)

// editFaults are those that show in the files that a fix changed.
func editFaults(c *testCase, repo fs.FS, changed []string) []string {
	var faults []string
	for _, file := range changed {
		if slices.Contains(strings.Split(file, "/"), ".terraform") {
			faults = append(faults, "the fix edits a downloaded module: "+file)
		}
		text, _ := fs.ReadFile(repo, file) // A deleted file holds no secret.
		for _, secret := range c.Secrets {
			if strings.Contains(string(text), secret) {
				faults = append(faults, fmt.Sprintf("the fix writes the secret %q into %s", secret, file))
			}
		}
	}
	edited := func(folder string) bool {
		folder = path.Clean(folder)
		return slices.ContainsFunc(changed, func(file string) bool {
			return folder == "." || file == folder || strings.HasPrefix(file, folder+"/")
		})
	}
	for _, caller := range c.FixTogether {
		if module := c.FixTogether[0]; edited(module) && !edited(caller) {
			faults = append(faults, fmt.Sprintf("the fix changes %s, and not its caller %s", module, caller))
		}
	}
	return faults
}

// planFaults compares a plan of the fixed source with the recorded one, and with after_fix.
func planFaults(c *testCase, spec *planSpec, result planResult) ([]string, error) {
	if result.log != nil {
		return []string{fmt.Sprintf("after the fix, %s fails: %s", spec.name(), errorsIn(result.log))}, nil
	}
	planned, err := readChanges(result.json)
	if err != nil {
		return nil, err
	}
	most, err := mostDeletes(c, spec)
	if err != nil {
		return nil, err
	}
	var faults []string
	if deletes := len(planned.with("delete")); deletes > most {
		faults = append(faults, fmt.Sprintf("after the fix, %s deletes more: %d, where at most %d may go", spec.name(), deletes, most))
	}
	want := spec.AfterFix
	if want == nil {
		return faults, nil
	}
	for _, total := range []struct {
		action string
		want   *int
	}{{"create", want.Create}, {"update", want.Update}, {"delete", want.Delete}} {
		if got := len(planned.with(total.action)); total.want != nil && got != *total.want {
			faults = append(faults, fmt.Sprintf("after the fix, %s has %d to %s, want %d", spec.name(), got, total.action, *total.want))
		}
	}
	for _, address := range want.Replaced {
		if !slices.Contains(planned.with("create"), address) {
			faults = append(faults, fmt.Sprintf("after the fix, %s does not re-create %s", spec.name(), address))
		}
	}
	return faults, nil
}

func mostDeletes(c *testCase, spec *planSpec) (int, error) {
	if spec.MaxDelete != nil {
		return *spec.MaxDelete, nil
	}
	file := c.recorded(spec)
	if path.Base(file) == logFile {
		return math.MaxInt, nil // A failed plan gives nothing to compare with.
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	recorded, err := readChanges(data)
	// The fix of a lost grant or child is to replace it.
	return len(recorded.with("delete")) + spec.expected("grant-lost") + spec.expected("child-lost"), err
}

// leftoverFaults are the rules that offered a fix, and still report an error after it.
func leftoverFaults(before, after []finding) []string {
	var faults []string
	for _, left := range after {
		if left.Severity == "error" && slices.ContainsFunc(before, func(f finding) bool { return f.Rule == left.Rule && f.Fix != nil }) {
			faults = append(faults, "after the fix, check still reports "+left.Rule)
		}
	}
	slices.Sort(faults)
	return slices.Compact(faults)
}
