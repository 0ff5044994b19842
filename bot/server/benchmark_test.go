//go:build linux

package server_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

// BenchmarkWebhooks sends 200 webhooks a second for ten seconds, about 200 pull requests, while the server reviews them.
// A latency starts when its request was due, so a slow answer cannot hide the ones behind it.
func BenchmarkWebhooks(b *testing.B) {
	const rate, seconds = 200, 10
	r := newRig(b).start("STEADYPLAN_LOG_LEVEL=info")
	r.github.SetWebhookURL("http://" + r.address + "/webhook")
	crowd(r, 200)
	events := r.github.TakeEvents()
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })

	var latencies []time.Duration
	for b.Loop() {
		round, start := make([]time.Duration, rate*seconds), time.Now()
		var senders sync.WaitGroup
		for i := range round {
			due := start.Add(time.Duration(i) * time.Second / rate)
			time.Sleep(time.Until(due))
			senders.Go(func() {
				if err := r.github.Deliver(events[i%len(events)]); err != nil {
					b.Error(err)
				}
				round[i] = time.Since(due)
			})
		}
		senders.Wait()
		latencies = append(latencies, round...)
	}
	slices.Sort(latencies)
	for unit, percent := range map[string]int{"p50-ms": 50, "p99-ms": 99, "max-ms": 100} {
		b.ReportMetric(latencies[(len(latencies)-1)*percent/100].Seconds()*1000, unit)
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkMonorepo times a new server from the webhook to the last thing posted, for 60 roots and 1,000 files.
func BenchmarkMonorepo(b *testing.B) {
	var peak float64
	var calls int
	for b.Loop() {
		b.StopTimer()
		r := newRig(b).start("STEADYPLAN_LOG_LEVEL=info")
		pull := openMonorepo(r)
		b.StartTimer()

		r.deliverLast()
		r.awaitVerdict(pull, "failure")

		b.StopTimer()
		wantPosted(b, pull, 1, 1)
		peak, calls = max(peak, peakMegabytes(b, r.process.Pid)), max(calls, r.github.Count(""))
		r.signal(syscall.SIGTERM)
		b.StartTimer()
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/review")
	b.ReportMetric(peak, "peak-MB")
	b.ReportMetric(float64(calls), "API-calls")
	b.ReportMetric(0, "ns/op")
}

func peakMegabytes(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		b.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		b.Fatal(err)
	}
	return kilobytes / 1024
}

// BenchmarkHeavyPlans sends a new server eight pull requests at once, in as many repositories. Each has a plan that is
// small as an artifact and huge in memory, and each check must conclude.
func BenchmarkHeavyPlans(b *testing.B) {
	for _, c := range []struct {
		name, setting, verdict, says string
		values                       int
	}{
		{"default budget", "STEADYPLAN_MEMORY_MB=", "success", "1 plan", 2},
		{"room for all", "STEADYPLAN_MEMORY_MB=65536", "success", "1 plan", 2},
		{"past the limits", "STEADYPLAN_MEMORY_MB=", "failure", "past the limit", 25},
	} {
		plan := `{"format_version":"1.2","terraform_version":"1.15.5","variables":{`
		for i := range c.values {
			plan += fmt.Sprintf(`"v%d":{"value":[%s1]},`, i, strings.Repeat(fmt.Sprintf(`{"a":%d},`, i), 450_000))
		}
		plan += `"z":{"value":1}},"resource_changes":[]}`
		b.Run(c.name, func(b *testing.B) {
			var peak float64
			for b.Loop() {
				r := newRig(b).start("STEADYPLAN_LOG_LEVEL=info", c.setting)
				var pulls []*fakegithub.Pull
				var events []fakegithub.Event
				for i := range 8 {
					repo := r.github.NewRepo(fmt.Sprint("acme/heavy-", i), fakegithub.Files{"main.tf": "locals {}\n"})
					pull := repo.OpenPull(fakegithub.PullOptions{Files: fakegithub.Files{"README.md": "x"}})
					run := pull.StartRun(fakegithub.RunOptions{})
					run.Upload("tfplan", fakegithub.Files{"plan.json": plan})
					r.github.TakeEvents()
					run.Complete("success")
					pulls, events = append(pulls, pull), append(events, r.github.TakeEvents()...)
				}
				r.deliverAll(events)
				// They take turns in any order, so each wait is for whichever is next.
				for len(pulls) > 0 {
					var at int
					bottest.Eventually(b, "another check concludes", func() bool {
						at = slices.IndexFunc(pulls, func(pull *fakegithub.Pull) bool { return pull.Check().Completed() })
						return at >= 0
					})
					pull := pulls[at]
					pulls = slices.Delete(pulls, at, at+1)
					if check := pull.Check(); check.Conclusion != c.verdict || !strings.Contains(check.Summary, c.says) {
						b.Fatalf("the check is %s, want %s with %q:\n%s", check.Conclusion, c.verdict, c.says, check.Summary)
					}
				}
				peak = max(peak, peakMegabytes(b, r.process.Pid))
				r.signal(syscall.SIGTERM)
			}
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}
