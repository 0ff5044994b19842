//go:build unix

// Package benchmarks measures the whole program against one that only decodes the plan.
package benchmarks

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// cost is what one process used. The unit of memory differs between systems, so only its ratios are reported.
type cost struct {
	cpu    time.Duration
	memory int64
}

// BenchmarkCheckAgainstDecode reports the medians of processes that run in turn.
func BenchmarkCheckAgainstDecode(b *testing.B) {
	bin := b.TempDir()
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", bin, "../cmd/steadyplan", "./decode", "./bigplan").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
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
			ours, floor := median(larges), median(decodes)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(ours.cpu.Milliseconds()), "cpu-ms")
			b.ReportMetric(float64(ours.cpu)/float64(floor.cpu), "cpu/decode")
			b.ReportMetric(float64(ours.memory)/float64(floor.memory), "memory/decode")
			b.ReportMetric(float64(ours.cpu)/float64(median(smalls).cpu), "cpu-10k/1k")
		})
	}
	// Last, because a child's peak memory counts from that of its parent.
	for _, kind := range kinds {
		expectRule(b, reports[kind.name], kind.rule)
	}
}

func run(b *testing.B, output, program string, args ...string) cost {
	b.Helper()
	file, err := os.Create(output)
	if err != nil {
		b.Fatal(err)
	}
	command := exec.CommandContext(b.Context(), program, args...)
	command.Stdout, command.Stderr = file, os.Stderr
	const findingBlocks = 2
	if err = command.Run(); command.ProcessState.ExitCode() == findingBlocks {
		err = nil
	}
	if err := errors.Join(err, file.Close()); err != nil {
		b.Fatalf("%s: %v", program, err)
	}
	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	return cost{cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime(), memory: usage.Maxrss}
}

func median(costs []cost) cost {
	var cpus []time.Duration
	var memories []int64
	for _, each := range costs {
		cpus, memories = append(cpus, each.cpu), append(memories, each.memory)
	}
	slices.Sort(cpus)
	slices.Sort(memories)
	return cost{cpu: cpus[len(cpus)/2], memory: memories[len(memories)/2]}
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
