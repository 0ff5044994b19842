package plan

import (
	"bufio"
	"io"
)

const keptHeadBytes = 64 << 10

// objectReader yields one JSON object and not a byte more, so that what follows it stays for the framer.
// It also enforces the limit on nesting, in the parts of a plan that are skipped as in those that are decoded.
type objectReader struct {
	in *bufio.Reader
	// head is the object's beginning, which goes to the log if it turns out to be no plan.
	head []byte
	// isTerraforms is set once the object is known to be no text of the log, after which head is not needed.
	isTerraforms bool

	depth             int
	inString, escaped bool
	err               error
}

func (r *objectReader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	if _, err := r.in.Peek(1); err != nil {
		return 0, err
	}
	ahead, _ := r.in.Peek(min(len(p), r.in.Buffered()))
	n := copy(p, ahead[:r.advance(ahead)])
	_, _ = r.in.Discard(n)
	if !r.isTerraforms {
		r.head = append(r.head, p[:min(n, keptHeadBytes-len(r.head))]...)
	}
	return n, nil
}

// advance returns how much of the text belongs to the object.
func (r *objectReader) advance(text []byte) int {
	inString, escaped := r.inString, r.escaped
	for i, c := range text {
		switch {
		case escaped:
			escaped = false
		case c == '"':
			inString = !inString
		case inString:
			if escaped = c == '\\'; c == '\n' {
				r.err = io.EOF // The line was cut off, and the next is no part of it.
				return i
			}
		case c == '{' || c == '[':
			if r.depth++; r.depth > maxNesting {
				r.err = errNesting
				return i
			}
		case c == '}' || c == ']':
			if r.depth--; r.depth == 0 {
				r.err = io.EOF
				return i + 1
			}
		}
	}
	r.inString, r.escaped = inString, escaped
	return len(text)
}
