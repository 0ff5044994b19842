// Package command reads the commands that people give in comments.
//
// It is part of the steadyplan program and is no public API.
package command

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// Verb says what a command asks for.
type Verb string

// The verbs. Mistyped stands for a near miss, which gets an answer and does nothing.
const (
	Recheck  Verb = "recheck"
	Accept   Verb = "accept"
	Mistyped Verb = "mistyped"
)

// mostReasonRunes keeps a reason to what a report can show beside its finding.
const mostReasonRunes = 300

// Command is one comment's request.
type Command struct {
	Verb Verb `json:"verb"`
	// Finding and Reason belong to Accept. Each is empty when it is missing or malformed.
	Finding string `json:"finding,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

var findingID = regexp.MustCompile(`^[0-9a-f]{16}$`)

// Parse reads the command that a comment starts with. One further down may be a quotation, so it does not count.
func Parse(comment string) (Command, bool) {
	comment = strings.TrimLeft(comment, "\r\n")
	// Four spaces would make it a code block.
	for range 3 {
		comment = strings.TrimPrefix(comment, " ")
	}
	if !strings.HasPrefix(comment, "/") {
		return Command{}, false
	}
	words := strings.FieldsFunc(comment, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	switch verb := Verb(strings.ToLower(words[0][1:])); {
	case verb == Recheck:
		return Command{Verb: Recheck}, true
	case verb == Accept:
		return parseAccept(words[1:]), true
	case resembles(verb, Recheck) || resembles(verb, Accept):
		return Command{Verb: Mistyped}, true
	default:
		return Command{}, false
	}
}

func parseAccept(words []string) Command {
	accept := Command{Verb: Accept}
	if len(words) == 0 {
		return accept
	}
	id := strings.ToLower(strings.Trim(words[0], "`:,"))
	if !findingID.MatchString(id) {
		return accept
	}
	reason := []rune(strings.Join(words[1:], " "))
	if len(reason) > mostReasonRunes {
		reason = append(reason[:mostReasonRunes-1], '…')
	}
	accept.Finding, accept.Reason = id, string(reason)
	return accept
}

// resembles is strict, because other bots have commands such as /check and /retest.
func resembles(typed, verb Verb) bool {
	return len(typed) <= len(verb)+2 && len(typed) >= len(verb)-1 && typed[0] == verb[0] &&
		levenshtein.Distance(string(typed), string(verb), nil) <= 2
}
