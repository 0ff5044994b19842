package plan

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
)

const (
	leastMemoSlots, mostMemoSlots = 256, 4096
	maxMemoBytes                  = 2048
)

// memo remembers what recent texts were decoded to. A slot holds the last text that hashed to it.
// It starts small, since a pull request may have a thousand small plans.
type memo[T any] struct {
	seed   maphash.Seed
	slots  []memoSlot[T]
	misses int
}

type memoSlot[T any] struct {
	text  []byte
	value T
}

func newMemo[T any]() *memo[T] {
	return &memo[T]{seed: maphash.MakeSeed(), slots: make([]memoSlot[T], leastMemoSlots)}
}

func (m *memo[T]) get(text []byte, decode func([]byte) T) T {
	if len(text) == 0 || len(text) > maxMemoBytes {
		return decode(text)
	}
	if m.misses >= leastMemoSlots && len(m.slots) < mostMemoSlots {
		m.slots = make([]memoSlot[T], mostMemoSlots)
	}
	slot := &m.slots[maphash.Bytes(m.seed, text)%uint64(len(m.slots))]
	if !bytes.Equal(slot.text, text) {
		m.misses++
		value := decode(text)
		slot.text, slot.value = append(slot.text[:0], text...), value
	}
	return slot.value
}

// valueDecoder turns JSON into the form that Value holds. The instances of a block have most attributes in common,
// and nobody changes a Value, so equal texts share one result: that is most of the reader's saving in time and memory.
type valueDecoder struct {
	names  *memo[string]
	values *memo[any]

	object, attribute cursor
	// last is the latest whole value: a no-op has the same one before and after.
	lastText []byte
	last     any
	lastSize int

	// parts counts those of the value at hand, and total all that were made. Past a limit, stop is called.
	parts, total int
	stop         func(error)
}

func newValueDecoder() *valueDecoder {
	return &valueDecoder{names: newMemo[string](), values: newMemo[any]()}
}

func (d *valueDecoder) intern(text []byte) string {
	return d.names.get(text, func(text []byte) string { return string(text) })
}

// value decodes valid JSON, such as an instance's attributes.
func (d *valueDecoder) value(text []byte) any {
	if d.parts = 0; len(text) == 0 || text[0] != '{' {
		return d.shared(text)
	}
	if bytes.Equal(text, d.lastText) {
		return d.last
	}
	fields := make(map[string]any, min(d.lastSize, len(text)/16))
	d.object.startOn(text)
	for name := range d.object.members() {
		key := d.intern(name)
		if fields[key] = d.shared(d.object.raw()); !d.count() {
			d.values = newMemo[any]() // The other files must not be handed a value that was cut short.
			return nil
		}
	}
	d.weighObject(fields)
	d.lastText, d.last, d.lastSize = append(d.lastText[:0], text...), fields, len(fields)
	return fields
}

// mask decodes after_unknown or *_sensitive, most of which mark nothing.
func (d *valueDecoder) mask(text []byte) any {
	if d.parts = 0; !bytes.Contains(text, []byte("true")) {
		return nil
	}
	return d.shared(text)
}

func (d *valueDecoder) shared(text []byte) any {
	return d.values.get(text, func(text []byte) any {
		if len(text) == 0 || text[0] != '{' && text[0] != '[' {
			return scalar(text)
		}
		d.attribute.startOn(text)
		return d.nested(&d.attribute)
	})
}

func (d *valueDecoder) nested(c *cursor) any {
	if !d.count() {
		c.fail(errValueSize)
	}
	switch c.peek() {
	case '{':
		fields := map[string]any{}
		for name := range c.members() {
			key := d.intern(name)
			fields[key] = d.nested(c)
		}
		d.weighObject(fields)
		return fields
	case '[':
		list := []any{}
		for range c.elements() {
			list = append(list, d.nested(c))
		}
		return list
	default:
		return d.values.get(c.raw(), scalar)
	}
}

func (d *valueDecoder) count() bool {
	if d.parts++; d.parts > maxValueParts {
		d.stop(errValueSize)
		return false
	}
	d.weigh(1)
	return true
}

// weighObject adds what a small object weighs beyond its attributes.
func (d *valueDecoder) weighObject(fields map[string]any) {
	if len(fields) > 0 {
		d.weigh(max(0, leastObjectParts-len(fields)))
	}
}

func (d *valueDecoder) weigh(parts int) {
	if d.total += parts; d.total > maxParts {
		d.stop(errParts)
	}
}

func scalar(text []byte) any {
	switch {
	case len(text) == 0 || text[0] == 'n':
		return nil
	case text[0] == 't' || text[0] == 'f':
		return text[0] == 't'
	case text[0] == '"':
		var room [128]byte
		return string(appendUnquoted(room[:0], text))
	default:
		return json.Number(text)
	}
}
