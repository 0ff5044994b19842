package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// roomyHeap is the size up to which the heap may grow fourfold between collections. A review ends soon, and keeps most of what it reads.
const roomyHeap = 300 << 20

// collectLess trades memory for time while the heap is small, and time for memory once it is not.
// It has itself called after each collection. GOGC overrides it.
func collectLess() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const usualPercent, leastPercent, mostPercent = 100, 75, 300
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	room := int(min(roomyHeap*usualPercent/max(live[0].Value.Uint64(), 1), mostPercent+usualPercent)) - usualPercent //nolint:gosec // At most 400.
	debug.SetGCPercent(max(leastPercent, room))
	runtime.AddCleanup(new([64]byte), func(struct{}) { collectLess() }, struct{}{})
}

var tuneCollector = sync.OnceFunc(collectLess)
