package plan

import (
	"bytes"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// Checking names for repeats would double the cost of a skip, and a code page may have mangled some description.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// cursor walks JSON. After the first error every step does nothing, so callers check err once, at the end.
type cursor struct {
	json jsontext.Decoder
	err  error
	// unquoted is room for the latest string.
	unquoted []byte
}

func (c *cursor) start(r io.Reader) {
	c.json.Reset(r, lenient...)
	c.err = nil
}

// startOn walks text in place.
func (c *cursor) startOn(text []byte) { c.start(bytes.NewBuffer(text)) }

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *cursor) peek() jsontext.Kind {
	if c.err != nil {
		return 0
	}
	return c.json.PeekKind()
}

func (c *cursor) token() {
	if c.err == nil {
		_, c.err = c.json.ReadToken()
	}
}

// raw returns the next value's text, which is valid until the next step.
func (c *cursor) raw() (text jsontext.Value) {
	if c.err == nil {
		text, c.err = c.json.ReadValue()
	}
	return text
}

// expect returns whether a value of that kind is next. It passes over null, and fails on any other.
func (c *cursor) expect(kind jsontext.Kind) bool {
	next := c.peek()
	if next != kind {
		if c.token(); next != 'n' {
			c.fail(errMalformed)
		}
	}
	return next == kind
}

// members yields an object's names, each valid until the loop's body has taken its value.
func (c *cursor) members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !c.expect('{') {
			return
		}
		for c.token(); c.peek() != '}' && c.err == nil; {
			if c.unquoted = appendUnquoted(c.unquoted[:0], c.raw()); c.err != nil || !yield(c.unquoted) {
				return
			}
		}
		c.token()
	}
}

// elements yields once for each element of an array, which the loop's body must take.
func (c *cursor) elements() func(func() bool) {
	return func(yield func() bool) {
		if !c.expect('[') {
			return
		}
		for c.token(); c.peek() != ']' && c.err == nil; {
			if !yield() {
				return
			}
		}
		c.token()
	}
}

func (c *cursor) text() string {
	if !c.expect('"') {
		return ""
	}
	c.unquoted = appendUnquoted(c.unquoted[:0], c.raw())
	return string(c.unquoted)
}

func (c *cursor) flag() bool { return string(c.raw()) == "true" }

// skip passes over a value of any size without holding it.
func (c *cursor) skip() {
	switch c.peek() {
	case '{':
		for name := range c.members() {
			if string(name) == "resources" && c.peek() == '[' {
				for range c.elements() {
					c.raw() // Much faster than token by token.
				}
			} else {
				c.skip()
			}
		}
	case '[':
		for range c.elements() {
			c.skip()
		}
	default:
		c.raw()
	}
}

func appendUnquoted(to, quoted []byte) []byte {
	if len(quoted) >= 2 && bytes.IndexByte(quoted, '\\') < 0 {
		return append(to, quoted[1:len(quoted)-1]...)
	}
	to, _ = jsontext.AppendUnquote(to, quoted) // The decoder has checked it.
	return to
}
