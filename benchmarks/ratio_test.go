//go:build unix

// Package benchmarks measures the whole program against one that only decodes the plan.
package benchmarks

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// BenchmarkCheckAgainstDecode reports the medians of processes that run in turn.
func BenchmarkCheckAgainstDecode(b *testing.B) {
	bin := build(b)
	reports := map[string]string{}
	kinds := []struct{ name, rule string }{
		{"quiet", ""}, {"rename", "missing-move"}, {"shift", "index-shift"}, {"grants", "grant-lost"}, {"twins", ""},
	}
	for _, kind := range kinds {
		reports[kind.name] = filepath.Join(bin, kind.name+"-report.json")
		b.Run(kind.name, func(b *testing.B) {
			dir, noSource := b.TempDir(), b.TempDir()
			small, large := filepath.Join(dir, "small.json"), filepath.Join(dir, "large.json")
			for file, size := range map[string]int{small: 1000, large: 10_000} {
				run(b, file, filepath.Join(bin, "bigplan"), kind.name, strconv.Itoa(size))
			}
			check := func(plan string) cost {
				return run(b, reports[kind.name], filepath.Join(bin, "steadyplan"), "check", "--dir", noSource, "--format", "json", plan)
			}
			var decodes, smalls, larges []cost
			for b.Loop() {
				decodes = append(decodes, run(b, os.DevNull, filepath.Join(bin, "decode"), large))
				smalls, larges = append(smalls, check(small)), append(larges, check(large))
			}
			reportRatios(b, decodes, smalls, larges)
		})
	}
	// Last, because a child's peak memory counts from that of its parent.
	for _, kind := range kinds {
		expectRule(b, reports[kind.name], kind.rule)
	}
}

// expectRule makes sure that the time was spent on the right report. No rule stands for no findings.
func expectRule(b *testing.B, file, rule string) {
	b.Helper()
	data, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) {
		return // -bench left this kind out.
	}
	type finding struct{ Rule string }
	var report struct{ Findings []finding }
	if err := errors.Join(err, json.Unmarshal(data, &report)); err != nil {
		b.Fatal(err)
	}
	if rule == "" && len(report.Findings) > 0 || rule != "" && !slices.Contains(report.Findings, finding{rule}) {
		b.Errorf("%s has %v, want %q", filepath.Base(file), report.Findings, rule)
	}
}
