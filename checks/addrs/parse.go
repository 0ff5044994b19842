package addrs

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An address may hold a key, so the errors do not repeat it.
var (
	errAddress    = errors.New("not the address of a resource")
	errModulePath = errors.New("not the address of a module")
)

// ParseAddress reads the address of a resource or data source, with or without keys.
func ParseAddress(text string) (Address, error) {
	steps := splitSteps(text)
	var address Address
	if len(steps) > 2 {
		address.Module, steps = takeModules(steps)
	}
	if len(steps) == 3 && steps[0] == (Call{Name: "data"}) {
		address.Data, steps = true, steps[1:]
	}
	if len(steps) != 2 || !steps[0].Key.IsZero() || steps[0].Name == "module" || steps[0].Name == "data" {
		return Address{}, errAddress
	}
	address.Type, address.Name, address.Key = steps[0].Name, steps[1].Name, steps[1].Key
	return address, nil
}

// ParseModulePath reads the address of a module call or instance. The empty text is the root.
func ParseModulePath(text string) (ModulePath, error) {
	path, rest := takeModules(splitSteps(text))
	if len(rest) > 0 || len(path) == 0 && text != "" {
		return nil, errModulePath
	}
	return path, nil
}

func takeModules(steps []Call) (path ModulePath, rest []Call) {
	for ; len(steps) >= 2 && steps[0] == (Call{Name: "module"}); steps = steps[2:] {
		path = append(path, steps[1])
	}
	return path, steps
}

// splitSteps cuts an address into its names, each with its key. It returns nil for malformed text.
// HCL's own parser would cost more than all else that is done for a change.
func splitSteps(text string) []Call {
	steps := make([]Call, 0, 4)
	for more := true; more; {
		end := strings.IndexAny(text, ".[")
		if end < 0 {
			end = len(text)
		}
		step, ok := Call{Name: text[:end]}, true
		if text = text[end:]; strings.HasPrefix(text, "[") {
			step.Key, text, ok = cutKey(text[1:])
		}
		if text, more = strings.CutPrefix(text, "."); !ok || !isName(step.Name) || !more && text != "" {
			return nil
		}
		steps = append(steps, step)
	}
	return steps
}

func isName(text string) bool {
	for i, r := range text {
		starts := r == '_' || unicode.IsLetter(r) || unicode.Is(unicode.Nl, r)
		if !starts && (i == 0 || r != '-' && !unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)) {
			return false
		}
	}
	return text != ""
}

// cutKey reads a key and its closing bracket.
func cutKey(text string) (key Key, rest string, ok bool) {
	if quoted, isQuoted := strings.CutPrefix(text, `"`); isQuoted {
		name, after, closed := cutQuoted(quoted)
		rest, ok = strings.CutPrefix(after, "]")
		return NameKey(name), rest, ok && closed
	}
	digits, rest, ok := strings.Cut(text, "]")
	index, err := strconv.ParseUint(digits, 10, 31)
	return IndexKey(int(index)), rest, ok && err == nil
}

// cutQuoted reads up to the closing quote. It takes Go's escapes beside HCL's, since Terraform wrote those before 1.3.
func cutQuoted(text string) (name, rest string, ok bool) {
	if !utf8.ValidString(text) {
		return "", "", false
	}
	if end := strings.IndexAny(text, `"\{`); end >= 0 && text[end] == '"' {
		return text[:end], text[end+1:], true
	}
	var b strings.Builder
	for !strings.HasPrefix(text, `"`) {
		if strings.HasPrefix(text, "$${") || strings.HasPrefix(text, "%%{") {
			b.WriteString(text[1:3])
			text = text[3:]
			continue
		}
		r, _, tail, err := strconv.UnquoteChar(text, '"')
		if err != nil {
			return "", "", false
		}
		b.WriteRune(r)
		text = tail
	}
	return b.String(), text[1:], true
}
