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

// besidesHeap is allowed on top of that, for the runtime's own use and for gaps in the heap.
const besidesHeap = 60 << 20

// collectLess trades memory for time while the heap is small, and time for memory once it is not.
// It has itself called after each collection. GOGC or GOMEMLIMIT overrides it.
func collectLess() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const usualPercent, leastPercent, mostPercent = 100, 75, 300
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	kept := max(int64(live[0].Value.Uint64()), 1) //nolint:gosec // No heap is that large.
	room := int(min(roomyHeap*usualPercent/kept, mostPercent+usualPercent)) - usualPercent
	debug.SetGCPercent(max(leastPercent, room))
	// Without a limit, freed pages are held while the report's large buffers take new ones.
	debug.SetMemoryLimit(max(roomyHeap+besidesHeap, kept*(usualPercent+leastPercent)/usualPercent))
	runtime.AddCleanup(new([64]byte), func(struct{}) { collectLess() }, struct{}{})
}

var tuneCollector = sync.OnceFunc(collectLess)
