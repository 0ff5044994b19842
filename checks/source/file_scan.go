package source

import "regexp"

// chunkBytes is about how much of a file is parsed at once. Tokens take a hundred times the room of their bytes,
// and the lexer copies them again and again as their list grows.
const chunkBytes = 512

// scanner goes through native syntax far more quickly than HCL's lexer, and gives up on all that is unusual.
type scanner struct {
	data []byte
	at   int
	// open holds the brackets, quotes and interpolations around the position, and operators those seen at each level.
	open      []byte
	operators []int
	tokens    int
}

// plainChunks returns the offsets at which a file can be cut between its top-level blocks, the last being its length.
// It returns nil unless the file is certain to be within the limits on nesting, tokens and numbers.
func plainChunks(data []byte) []int {
	s := &scanner{data: data, open: []byte{'{'}, operators: []int{0}}
	var cuts []int
	for last := 0; s.at < len(data); {
		if !s.step() || len(s.open) > maxNesting || s.tokens > maxTokens*3/4 {
			return nil
		}
		if len(s.open) == 1 && data[s.at-1] == '\n' && s.at-last >= chunkBytes && s.at < len(data) {
			cuts, last = append(cuts, s.at), s.at
		}
	}
	if len(s.open) > 1 {
		return nil
	}
	return append(cuts, len(data))
}

func (s *scanner) next(text string) bool {
	return len(s.data)-s.at >= len(text) && string(s.data[s.at:s.at+len(text)]) == text
}

func (s *scanner) push(opener byte) {
	s.open, s.operators = append(s.open, opener), append(s.operators, 0)
}

func (s *scanner) pop(opener byte) bool {
	top := len(s.open) - 1
	if top == 0 || s.open[top] != opener {
		return false
	}
	s.open, s.operators = s.open[:top], s.operators[:top]
	return true
}

func (s *scanner) step() bool {
	top, c := len(s.open)-1, s.data[s.at]
	if s.open[top] == '"' {
		return s.stepInText(c)
	}
	if c == '#' || c == '/' && s.next("//") {
		for s.at < len(s.data) && s.data[s.at] != '\n' {
			s.at++
		}
		return true
	}
	if c == '/' && s.next("/*") || c == '<' && s.next("<<") {
		return false
	}
	if s.at++; c != ' ' && (s.at == 1 || !isWordByte(c) || !isWordByte(s.data[s.at-2])) {
		if s.tokens++; '0' <= c && c <= '9' && spellsHuge(s.numberFrom(s.at-1)) {
			return false
		}
	}
	switch c {
	case '{', '[', '(', '"':
		s.push(c)
	case '}':
		return s.pop('{') || s.pop('$')
	case ']':
		return s.pop('[')
	case ')':
		return s.pop('(')
	case ',':
		s.operators[top] = 0
	case '\n':
		if s.open[top] == '{' {
			s.operators[top] = 0
		}
	case '!', '-', '+', '*', '/', '%', '?', '&', '|', '=', '<', '>':
		s.operators[top]++
		return s.operators[top] <= maxOperators
	}
	return true
}

func (s *scanner) stepInText(c byte) bool {
	switch {
	case c == '\n' || c == '%' && s.next("%{") || c == '$' && s.next("$$"):
		return false
	case c == '$' && s.next("${"):
		s.push('$')
		s.at, s.tokens = s.at+1, s.tokens+2
	case c == '\\' && (s.next(`\"`) || s.next(`\\`)):
		s.at++
	case c == '"':
		s.pop('"')
		s.tokens += 2
	case c == '$' || c == '%':
		s.tokens += 2
	}
	s.at++
	return true
}

var number = regexp.MustCompile(`^[0-9.]+([eE][-+]?[0-9]+)?`)

func (s *scanner) numberFrom(start int) string { return string(number.Find(s.data[start:])) }

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
