//go:build unix

package benchmarks

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// tally sums up a report. Findings, fixes and moves are those of the kind's rule.
type tally struct{ findings, fixes, moves, losses, others, problems int }

// BenchmarkChangeAgainstDecode checks pull requests with their source, so the cost includes the fixes.
func BenchmarkChangeAgainstDecode(b *testing.B) {
	const n = 10_000
	kinds := []struct {
		name, rule string
		want       tally
	}{
		{"shift", "index-shift", tally{findings: 1, fixes: 1, moves: n - 1, losses: 1}},
		{"module", "missing-move", tally{findings: 1, fixes: 1, moves: n}},
		{"blocks", "missing-move", tally{findings: n, fixes: n, moves: n}},
		{"members", "grant-lost", tally{findings: n, fixes: n, losses: 1}},
		{"roots", "index-shift", tally{findings: 1, fixes: 1, moves: 9, losses: 1}},
	}
	bin := build(b)
	generate := func(b *testing.B, kind string, size int) string {
		dir := b.TempDir()
		run(b, os.DevNull, filepath.Join(bin, "bigplan"), kind, strconv.Itoa(size), dir)
		return dir
	}
	// One baseline serves all kinds, because roots has no single plan to decode.
	baseline := filepath.Join(generate(b, "shift", n), "plans", "plan.json")
	reports := map[string]string{}
	for _, kind := range kinds {
		b.Run(kind.name, func(b *testing.B) {
			small, large := generate(b, kind.name, n/10), generate(b, kind.name, n)
			reports[kind.name] = filepath.Join(bin, kind.name+"-report.json")
			check := func(dir string) cost {
				return run(b, reports[kind.name], filepath.Join(bin, "steadyplan"), "check", "--format", "json",
					"--dir", filepath.Join(dir, "head"), "--base", filepath.Join(dir, "base"), filepath.Join(dir, "plans"))
			}
			var decodes, smalls, larges []cost
			for b.Loop() {
				decodes = append(decodes, run(b, os.DevNull, filepath.Join(bin, "decode"), baseline))
				smalls, larges = append(smalls, check(small)), append(larges, check(large))
			}
			reportRatios(b, decodes, smalls, larges)
		})
	}
	// Last, because a child's peak memory counts from that of its parent.
	for _, kind := range kinds {
		file, ran := reports[kind.name]
		if !ran {
			continue
		}
		if got := count(b, file, kind.rule); got != kind.want {
			b.Errorf("%s: got %+v, want %+v", kind.name, got, kind.want)
		}
	}
}

func count(b *testing.B, file, rule string) tally {
	b.Helper()
	var report struct {
		Findings []struct {
			Rule, Severity string
			Moves          []struct{}
			Fix            struct{ Patch string }
		}
		Problems []any
	}
	data, err := os.ReadFile(file)
	if err := errors.Join(err, json.Unmarshal(data, &report)); err != nil {
		b.Fatal(err)
	}
	sum := tally{problems: len(report.Problems)}
	for _, finding := range report.Findings {
		switch {
		case finding.Rule == rule && finding.Severity == "error":
			sum.findings++
			sum.moves += len(finding.Moves)
			if finding.Fix.Patch != "" {
				sum.fixes++
			}
		case finding.Rule == "data-loss": // The bucket is really destroyed, so there is no fix.
			sum.losses++
		default:
			sum.others++
		}
	}
	return sum
}
