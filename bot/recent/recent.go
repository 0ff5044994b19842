// Package recent keeps what was used lately, within a size.
//
// It is part of the steadyplan program and is no public API.
package recent

import "sync"

// entryOverhead keeps many small values from escaping the bound.
const entryOverhead = 200

// Cache has two generations: when the young one is full the old one is dropped. It is safe for concurrent use.
type Cache[V any] struct {
	mu         sync.Mutex
	room, used int
	young, old map[string]sized[V]
}

type sized[V any] struct {
	value V
	size  int
}

// New returns a cache that holds at most about that many bytes.
func New[V any](bytes int) *Cache[V] {
	return &Cache[V]{room: bytes / 2, young: map[string]sized[V]{}}
}

// Get returns a value that is still there.
func (c *Cache[V]) Get(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.young[key]
	if !ok {
		if entry, ok = c.old[key]; ok {
			c.add(key, entry)
		}
	}
	return entry.value, ok
}

// Put adds a value of that many bytes, unless it is too large.
func (c *Cache[V]) Put(key string, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if size := bytes + entryOverhead; size <= c.room {
		c.add(key, sized[V]{value, size})
	}
}

// Delete forgets a value.
func (c *Cache[V]) Delete(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used -= c.young[key].size
	delete(c.young, key)
	delete(c.old, key)
}

func (c *Cache[V]) add(key string, entry sized[V]) {
	if c.used += entry.size - c.young[key].size; c.used > c.room {
		c.young, c.old, c.used = map[string]sized[V]{}, c.young, entry.size
	}
	c.young[key] = entry
}
