//go:build unix

package benchmarks

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"
)

// cost is what one process used. The unit of memory differs between systems, so only its ratios are reported.
type cost struct {
	cpu    time.Duration
	memory int64
}

// build returns the folder of the programs.
func build(b *testing.B) string {
	b.Helper()
	bin := b.TempDir()
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", bin, "../cmd/steadyplan", "./decode", "./bigplan").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return bin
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

func reportRatios(b *testing.B, decodes, smalls, larges []cost) {
	ours, floor := median(larges), median(decodes)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(ours.cpu.Milliseconds()), "cpu-ms")
	b.ReportMetric(float64(ours.cpu)/float64(floor.cpu), "cpu/decode")
	b.ReportMetric(float64(ours.memory)/float64(floor.memory), "memory/decode")
	b.ReportMetric(float64(ours.cpu)/float64(median(smalls).cpu), "cpu-10k/1k")
}
