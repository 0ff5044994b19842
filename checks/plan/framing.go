package plan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
)

const (
	byteOrderMark = "\ufeff"
	whitespace    = " \t\r\n"
	// lookahead is how much of a line may come before a plan on it.
	lookahead = 4096
)

var (
	opensObject = regexp.MustCompile(`^\{\s*("|\}|$)`)
	// Terraform begins with format_version, and sorting the keys brings another to the front.
	opensPlan = regexp.MustCompile(`^\{\s*"(format_version|steadyplan_pack|applyable|checks|configuration)"\s*:`)
)

// framer finds the plans in a text, and keeps the lines around them, which may be a failed plan's log.
type framer struct {
	in      *bufio.Reader
	values  *valueDecoder
	objects int
	plans   []*Plan
	log     []byte
	// began is set once anything but white space was seen.
	began bool
	// stray is why some JSON object was no plan.
	stray error
}

func readText(in *bufio.Reader, values *valueDecoder, origin string) ([]*Plan, error) {
	f := framer{in: in, values: values}
	err := f.scan()
	if err == nil {
		err = f.judgeRest()
	}
	for i, p := range f.plans {
		if p.Origin = origin; len(f.plans) > 1 {
			p.Origin = fmt.Sprintf("%s#%d", origin, i+1)
		}
	}
	return f.plans, err
}

func (f *framer) scan() error {
	for {
		if !f.began {
			f.skipSpace()
		}
		ahead, _ := f.in.Peek(lookahead)
		if len(ahead) == 0 {
			return nil
		}
		line, _, _ := bytes.Cut(ahead, []byte("\n"))
		switch start := objectStart(ahead, line); {
		case isEcho(line):
			f.passLine(func([]byte) {})
		case start < 0:
			f.passLine(f.keep)
			f.keepPlainLines()
		default:
			_, _ = f.in.Discard(start)
			if err := f.object(); err != nil {
				return err
			}
		}
		f.began = true
	}
}

// isEcho recognises the lines in which setup-terraform's wrapper repeats all that Terraform wrote.
func isEcho(line []byte) bool {
	prefix, _, _ := bytes.Cut(line, []byte("{"))
	return containsAny(prefix, "::debug::", "::set-output ", "##[debug]")
}

// objectStart returns where a JSON object that may be a plan begins on the line, or -1.
func objectStart(ahead, line []byte) int {
	if bytes.IndexByte(line, '{') < 0 || containsAny(line, `"@level":`) && !opensPlan.Match(ahead) {
		return -1
	}
	if opensObject.Match(ahead) {
		return 0
	}
	for i, c := range line {
		if c == '{' && opensPlan.Match(ahead[i:]) {
			return i
		}
	}
	return -1
}

func (f *framer) object() error {
	if f.objects++; f.objects > maxObjects || len(f.plans) == maxEntries {
		return errPlans
	}
	text := &objectReader{in: f.in}
	p, err := decode(text, f.values)
	switch {
	case isAny(err, errOtherJSON, errEmpty), errors.Is(err, errOtherText) && f.began:
		// Errors quote JSON, and some tools log in it.
		f.stray = err
		f.keep(text.head)
		return nil
	case errors.Is(err, errOtherText):
		return errDamaged
	case err != nil:
		return err
	}
	f.skipSpace()
	if next, _ := f.in.Peek(1); bytes.ContainsAny(next, `}],"`) {
		return errDamaged // A stray brace ended the object early.
	}
	f.plans = append(f.plans, p)
	return nil
}

func (f *framer) skipSpace() {
	for {
		ahead, _ := f.in.Peek(lookahead)
		blank := len(ahead) - len(bytes.TrimLeft(ahead, whitespace))
		if _, _ = f.in.Discard(blank); blank < lookahead {
			return
		}
	}
}

func (f *framer) passLine(take func([]byte)) {
	for err := bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = f.in.ReadSlice('\n')
		take(part)
	}
}

// keepPlainLines takes at once all the buffered lines before the next that needs a closer look.
func (f *framer) keepPlainLines() {
	ahead, _ := f.in.Peek(min(lookahead, f.in.Buffered()))
	for _, sign := range []string{"{", "::", "##["} {
		ahead, _, _ = bytes.Cut(ahead, []byte(sign))
	}
	ahead = ahead[:bytes.LastIndexByte(ahead, '\n')+1]
	f.keep(ahead)
	_, _ = f.in.Discard(len(ahead))
}

// keep adds to the log. Of a huge one the end is kept, where the errors are.
func (f *framer) keep(text []byte) {
	if len(f.log)+len(text) > maxLogBytes {
		f.log = append(f.log[:0], f.log[len(f.log)/2:]...)
	}
	f.log = append(f.log, text...)
}

// judgeRest decides what the text outside the plans amounts to.
func (f *framer) judgeRest() error {
	if diagnostics := ParseLog(f.log); len(diagnostics) > 0 {
		if len(f.plans) == 1 && f.plans[0].Failed && !f.plans[0].Packed {
			f.plans[0].Diagnostics = diagnostics
		} else {
			f.plans = append(f.plans, &Plan{Failed: true, Diagnostics: diagnostics, OpenTofu: containsAny(f.log, `"tofu.ui"`)})
		}
		return nil
	}
	switch {
	case containsAny(f.log, `"resource_changes":`, `"planned_values":`, `"root_module":`, `\"planned_values\":`):
		return errDamaged // What is left of a plan that lost its beginning, or one wrapped in a string.
	case len(f.plans) > 0 && containsAny(f.log, "error occurred", "errors occurred", "finished with an error", "invocation failed"):
		return errUnitFailed
	case len(f.plans) > 0:
		return nil
	case !f.began:
		return errEmpty
	case bytes.HasPrefix(f.log, bytes.Repeat([]byte("["), maxNesting+1)):
		return errNesting
	case containsAny(f.log, `"terraform.ui"`, `"tofu.ui"`, `"change_summary"`, `"planned_change"`):
		return errStream
	case containsAny(f.log, "will perform the following actions", " to add, ", "No changes.", "Changes to Outputs:"):
		return errPlanText
	default:
		return cmp.Or(f.stray, errOtherText)
	}
}

func containsAny(text []byte, parts ...string) bool {
	for _, part := range parts {
		if bytes.Contains(text, []byte(part)) {
			return true
		}
	}
	return false
}
