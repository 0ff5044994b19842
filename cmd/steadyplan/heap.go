package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastHeap is the size below which the heap is not worth collecting. A review ends soon, and keeps most of what it reads.
const leastHeap = 192 << 20

// collectLess has the collector wait for leastHeap, and then work as usual. GOGC overrides it.
func collectLess() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	const usualPercent, smallestHeap = 100, 4 << 20
	size := max(live[0].Value.Uint64(), smallestHeap)
	percent := int(leastHeap*usualPercent/size) - usualPercent //nolint:gosec // It is at most 4,800.
	if percent <= usualPercent {
		debug.SetGCPercent(usualPercent)
		return
	}
	// The runtime scales its smallest heap by the percentage too, so it is set anew after each collection.
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(struct{}) { collectLess() }, struct{}{})
}
