// Package command reads the commands that people give in comments.
//
// It is part of the steadyplan program and is no public API.
package command

import (
	"regexp"
	"slices"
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
	// The rest belongs to Accept, and is empty where it is missing or malformed. Finding has the IDs, between spaces.
	Finding string `json:"finding,omitempty"`
	All     bool   `json:"all,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// IDs returns the findings that the command names.
func (c Command) IDs() []string { return strings.Fields(c.Finding) }

// punctuation is what people put around and between IDs.
const punctuation = "`:,"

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
	var ids []string
	if len(words) > 0 && strings.EqualFold(strings.Trim(words[0], punctuation), "all") {
		accept.All, words = true, words[1:]
	} else if ids, words = leadingIDs(words); len(ids) == 0 {
		return accept
	}
	reason := []rune(strings.Join(words, " "))
	if len(reason) > mostReasonRunes {
		reason = append(reason[:mostReasonRunes-1], '…')
	}
	accept.Finding, accept.Reason = strings.Join(ids, " "), string(reason)
	return accept
}

// leadingIDs returns the distinct IDs that the words start with, and the words after them.
func leadingIDs(words []string) (ids, rest []string) {
	for i, word := range words {
		parts := strings.FieldsFunc(strings.ToLower(word), func(r rune) bool { return strings.ContainsRune(punctuation, r) })
		if len(parts) == 0 || slices.ContainsFunc(parts, func(part string) bool { return !findingID.MatchString(part) }) {
			return ids, words[i:]
		}
		for _, id := range parts {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids, nil
}

// resembles is strict, because other bots have commands such as /check and /retest.
func resembles(typed, verb Verb) bool {
	return len(typed) <= len(verb)+2 && len(typed) >= len(verb)-1 && typed[0] == verb[0] &&
		levenshtein.Distance(string(typed), string(verb), nil) <= 2
}
