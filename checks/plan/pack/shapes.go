package pack

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"steadyplan/checks/provider"
)

type patternSet struct{ credential, assignment, connection, hash *regexp.Regexp }

var patterns = sync.OnceValue(func() patternSet {
	return patternSet{
		// The secret is the group that matched.
		credential: regexp.MustCompile(`://[^\s/:@"]*:([^\s"]+)@|\b((?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{20,}|github_pat_\w{20,}|` +
			`glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|[sr]k_(?:live|test)_\w{10,}|AIza[\w-]{30,}|hv[sb]\.[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|` +
			`(?i:\bbearer )([\w.~+/=-]{12,})|hooks\.slack\.com/services/([\w/]+)|-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]+)`),
		assignment: regexp.MustCompile(`([A-Za-z][\w.-]*)["']?(?:[ \t]*=[ \t]*|:[ \t]+)(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'=;&,][^\s"';&,]*))`),
		connection: regexp.MustCompile(`(?i)^(?:jdbc:|(?:postgres(?:ql)?|mysql|mariadb|mssql|sqlserver|mongodb|rediss?|amqps?)(?:\+\w+)?://)|` +
			`^https?://[^\s/@]+@|[?&](?:sig|key|code)=|^[^\s:/]+:\S+@(?:tcp|unix)\(`),
		hash: regexp.MustCompile(`^(?:[0-9a-fA-F]{32,}|[A-Za-z0-9+/_-]{22,}={1,2}|\$\w{1,8}\$\S{20,})$`),
	}
})

// span is a range of bytes in a text.
type span struct{ start, end int }

// credentialsIn finds what is a secret by its form alone.
func credentialsIn(text string) []span {
	const shortest = len("a://:b@")
	if len(text) < shortest || !mayHoldCredential(text) {
		return nil
	}
	var spans []span
	for _, match := range patterns().credential.FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, matchedGroup(match[2:]))
	}
	return spans
}

// mayHoldCredential spares most names the pattern, which is slow. Each of its forms has one of these.
func mayHoldCredential(text string) bool {
	return strings.Contains(text, "://") && strings.Contains(text, "@") || slices.ContainsFunc([]string{
		" ", "AKIA", "ASIA", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "k_live_", "k_test_", "AIza", "hvs.", "hvb.",
		"eyJ", "hooks.slack",
	}, func(sign string) bool { return strings.Contains(text, sign) })
}

// assignedIn finds the values in the likes of PASSWORD=x and "token": "x".
func assignedIn(text string) []span {
	if !strings.Contains(text, "=") && !strings.Contains(text, ": ") {
		return nil
	}
	var spans []span
	for start := 0; ; {
		match := patterns().assignment.FindStringSubmatchIndex(text[start:])
		if match == nil {
			return spans
		}
		value := matchedGroup(match[4:])
		if riskOfName(text[start+match[2]:start+match[3]]) == open {
			start += value.start // The value may hold assignments of its own.
			continue
		}
		spans = append(spans, span{start + value.start, start + value.end})
		start += value.end
	}
}

func matchedGroup(groups []int) span {
	for len(groups) > 2 && groups[0] < 0 {
		groups = groups[2:]
	}
	return span{groups[0], groups[1]}
}

func isConnectionString(text string) bool {
	// Most names are spared the pattern, and so is the plain link that many objects have.
	mayBeOne := strings.Contains(text, "://") && (!strings.HasPrefix(text, "https://") || strings.Contains(text, "@"))
	return (mayBeOne || strings.ContainsAny(text, "=(") || strings.HasPrefix(fold(text), "jdbc:")) && patterns().connection.MatchString(text)
}

// holdsCredential is true of a text that has a secret in it by its form, wherever it stands.
func holdsCredential(text string) bool { return len(credentialsIn(text))+len(assignedIn(text)) > 0 }

// hasSecretForm is true of what not even a name may be: a credential, a connection string, a script or a document.
func hasSecretForm(text string) bool {
	return holdsCredential(text) || isConnectionString(text) || strings.Contains(strings.TrimSpace(text), "\n") || documentIn(text) != nil
}

// LooksSecret reports whether a text's form alone keeps it from being shown, unless it is a part of an object's name.
func LooksSecret(text string) bool {
	return hasSecretForm(text) || isSecretURL(text) || looksRandom(text)
}

// isTrivial is true of the strings that stand for a flag, a small number, nothing or everything.
func isTrivial(text string) bool {
	const longestNumber = 5
	return text == "true" || text == "false" || text == "{}" || text == "[]" || len(text) <= longestNumber && strings.Trim(text, "0123456789.-*/") == ""
}

// looksRandom is true of generated secrets, and of hashes, from which a weak secret could be guessed.
func looksRandom(text string) bool {
	const shortest = 16
	if len(text) < shortest || provider.IsFullName(text) {
		return false
	}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(run) >= shortest && strings.ContainsFunc(run, unicode.IsUpper) && strings.ContainsFunc(run, unicode.IsLower) &&
			strings.ContainsFunc(run, unicode.IsDigit) {
			return true
		}
	}
	return patterns().hash.MatchString(text)
}

// isPlain is true of a word or small number, which turns up all over a plan by chance.
func isPlain(text string) bool {
	const longestWord, longestNumber = 10, 5
	return len(text) <= longestWord && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) ||
		len(text) <= longestNumber && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
}

// isAttributeName is true of the likes of client_secret and DB_HOST.
func isAttributeName(key string) bool {
	for word := range strings.SplitSeq(key, "_") {
		if !isPlain(word) || word != strings.ToLower(word) && word != strings.ToUpper(word) {
			return false
		}
	}
	return true
}

// documentIn decodes a text that is a JSON object or array, or returns nil.
func documentIn(text string) (document any) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&document) != nil || decoder.InputOffset() != int64(len(text)) {
		return nil
	}
	return document
}
