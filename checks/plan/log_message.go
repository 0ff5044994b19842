package plan

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"steadyplan/checks/addrs"
	"steadyplan/checks/provider"
)

const (
	maxMessage = 600
	// maxMessages bounds the messages of errors that are alike in all else.
	maxMessages = 5
)

//go:embed log_provider_words.txt
var providerWords string

type messageSyntax struct {
	words map[string]bool
	// token matches what is read as one: a quoted or bracketed text, which may never end, a word, or any other character.
	token, allowed, given, bound, repeated *regexp.Regexp
}

var knownMessage = sync.OnceValue(func() messageSyntax {
	const constant, number = `"[\w.:/*+ -]{0,64}"|[\w./*-]{1,64}`, `-?\d{1,10}(?:\.\d{1,6})?`
	syntax := messageSyntax{
		words: map[string]bool{},
		token: regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|` + "`[^`]*`?" + `|\([^)]*\)?|\[[^\]]*\]?|\{.*|` +
			`[^\s,.:;]+(?:[,.:;]+[^\s,.:;]+)*|.)`),
		// The validators of the two plugin SDKs, whose lists and bounds are the provider's own.
		allowed: regexp.MustCompile(`^(?:expected (?:length of )?[\w.]+ to be|Attribute [\w.\[\]]+ (?:value|string length|list|set|map) must (?:be|contain)) ` +
			`(one of:? \[(?:(?:` + constant + `) ?)+\]|in the range \(` + number + ` - ` + number + `\)|at (?:least|most) \(?` + number + `\)?|` +
			`between ` + number + ` and ` + number + `)(?:, got| elements)`),
		given: regexp.MustCompile(`(?i)\b(?:got|received|found|given|was|value):|\bgot\b`),
		// Each of a set of arguments gets the same error, under its own name.
		repeated: regexp.MustCompile(`^"[\w.]+": (?:only one|one|all) of `),
		bound:    regexp.MustCompile(`(?:at least|at most|between|between \d+ and|minimum of|maximum of) $`),
	}
	for _, line := range tableLines(safeWords + providerWords) {
		for _, word := range strings.Fields(line) {
			syntax.words[word] = true
		}
	}
	return syntax
})

// withMessage makes an error Safe, and keeps what a provider says beyond that, as far as it can hold no value.
func (d Diagnostic) withMessage() Diagnostic {
	safe := d.Safe()
	ofProvider := safe.Address != "" || strings.HasPrefix(safe.Context, "provider ")
	if !ofProvider || safe.Detail != "" || withoutOwnMessage(d) != d.Detail {
		return safe
	}
	reader := messageReader{knownMessage(), safe.resourceType()}
	summary := reader.read(d.Summary)
	if strings.HasPrefix(safe.Summary, strings.TrimRight(summary, withheld+": ")) {
		summary = "" // It says nothing new.
	}
	detail := d.Detail
	if reader.repeated.MatchString(detail) {
		_, detail, _ = strings.Cut(detail, ": ")
	}
	safe.Message = summary + "\n" + reader.read(detail)
	return safe.Safe()
}

func (d Diagnostic) resourceType() string {
	address, _ := addrs.ParseAddress(d.Address) // An error that is about no resource has no arguments.
	return address.Type
}

// safeMessage keeps the lines of a message in which there is nothing to withhold.
func (d Diagnostic) safeMessage(message string) string {
	if message == "" {
		return ""
	}
	reader := messageReader{knownMessage(), d.resourceType()}
	var kept []string
	for line := range strings.SplitSeq(message, "\n") {
		if len(kept) < maxMessages && strings.Trim(line, withheld+" ") != "" && !slices.Contains(kept, line) && reader.read(line) == line {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// messageReader tells a provider's own words about a type from the values among them.
type messageReader struct {
	messageSyntax
	resourceType string
}

// read returns the text up to the first clause that has a word it does not know, without what is quoted or numeric.
// The known words of that clause may be part of the same value, so of it and the rest only names of arguments stay.
func (r messageReader) read(text string) string {
	text = strings.Join(strings.Fields(text[:min(len(text), maxLogText)]), " ")
	own := r.allowed.FindStringSubmatchIndex(text)
	end, cut := len(text), false
	if at := r.given.FindStringIndex(text); at != nil {
		end, cut = at[1], true
	}
	var kept, clause string
	clauseStart := 0
	for at := 0; at < end; {
		token := r.token.FindString(text[at:end])
		shown, known := r.show(token, kept+clause, text[at+len(token):])
		if own != nil && at == own[2] && own[3] <= end {
			token, shown, known = text[own[2]:own[3]], text[own[2]:own[3]], true
		}
		if !known || len(kept)+len(clause)+len(shown) > maxMessage {
			return kept + r.argumentsIn(text[clauseStart:end])
		}
		at, clause = at+len(token), clause+shown
		if at < end && (token != " " || !strings.HasSuffix(clause, ": ") && !strings.HasSuffix(clause, ". ")) {
			continue
		}
		if strings.HasSuffix(kept, ": ") && r.mayBeValue(clause) {
			return kept + withheld
		}
		kept, clause, clauseStart = kept+clause, "", at
	}
	if r.mayBeValue(kept) {
		return r.argumentsIn(text[:end])
	}
	if cut {
		return kept + " " + withheld
	}
	return kept
}

// mayBeValue is true of the likes of "true" and "open door", alone or after a colon. It takes a verb or an argument to be prose.
func (r messageReader) mayBeValue(clause string) bool {
	verbs := strings.Fields("is are be must should cannot can't can may does doesn't has have conflicts requires required " +
		"expected found denied returned failed allowed contain contains invalid exceeds needs unsupported")
	words := strings.Fields(strings.ToLower(clause))
	return len(words) < 2 || !slices.ContainsFunc(words, func(word string) bool {
		word = strings.Trim(word, "\"'`,.:;")
		return slices.Contains(verbs, word) || strings.Contains(word, "_") && r.isArgument(word)
	})
}

// show returns what stands for a token, or false if it is a word that is not known.
func (r messageReader) show(token, before, after string) (shown string, known bool) {
	switch {
	case token == withheld || len(token) == 1 && strings.ContainsAny(token, " ,.:;+-<>="):
		return token, true
	case strings.ContainsAny(token[:1], "\"'`([{"):
		// A weak secret may be the very name of its argument.
		inner := strings.Trim(token, "\"'`([])")
		isWeak := slices.Contains([]string{"password", "passphrase", "secret", "token", "admin", "username"}, inner)
		if token == "(and only one)" || r.areArguments(inner) && (!isWeak || before == "" && strings.HasPrefix(after, ": conflicts")) {
			return token, true
		}
		return withheld, true
	case strings.Trim(token, "0123456789") == "":
		if len(token) <= 5 && (r.bound.MatchString(before) || strings.HasPrefix(after, " characters")) {
			return token, true
		}
		return withheld, true
	default:
		lower := strings.ToLower(token)
		isWord := r.words[lower] || !strings.Contains(lower, "_") && provider.IsPartOfArgument(r.resourceType, strings.ReplaceAll(lower, "-", "_"))
		return token, isWord && (token[1:] == lower[1:] || token == strings.ToUpper(token)) || r.areArguments(token)
	}
}

func (r messageReader) areArguments(list string) bool {
	names := strings.FieldsFunc(list, func(c rune) bool { return c == ',' || c == ' ' || c == '/' })
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !r.isArgument(name) })
}

// isArgument takes a name or a path, such as ingress.0.from_port or rule[0].name.
func (r messageReader) isArgument(path string) bool {
	steps := strings.FieldsFunc(path, func(c rune) bool { return c == '.' || c == '[' || c == ']' })
	for i, step := range steps {
		isIndex := i > 0 && len(step) <= 2 && strings.Trim(step, "0123456789") == ""
		if !isIndex && !provider.HasArgument(r.resourceType, step) {
			return false
		}
	}
	return len(steps) > 0
}

// argumentsIn withholds all of a text but the names of several words, which no value has by chance.
func (r messageReader) argumentsIn(text string) string {
	const most = 6
	names := []string{withheld}
	for _, word := range strings.Fields(text) {
		if word = strings.Trim(word, "\"'`,.:;()"); len(names) <= most && strings.Contains(word, "_") && !slices.Contains(names, word+" "+withheld) && r.isArgument(word) {
			names = append(names, word+" "+withheld)
		}
	}
	return strings.Join(names, " ")
}
