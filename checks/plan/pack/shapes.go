package pack

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode"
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
	if len(text) < shortest {
		return nil
	}
	var spans []span
	for _, match := range patterns().credential.FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, matchedGroup(match[2:]))
	}
	return spans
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
	return strings.ContainsAny(text, ":=") && patterns().connection.MatchString(text)
}

// looksRandom is true of generated secrets, and of hashes, from which a weak secret could be guessed.
func looksRandom(text string) bool {
	const shortest = 16
	if len(text) < shortest || isCloudPath(text) {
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

// isCloudPath is true of the full name of an object in a cloud, such as that of a secret.
func isCloudPath(text string) bool {
	for _, prefix := range []string{"arn:", "projects/", "/subscriptions/", "https://www.googleapis.com/", "roles/"} {
		if strings.HasPrefix(text, prefix) {
			return !strings.ContainsAny(text, " \n=?")
		}
	}
	return false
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

// documentIn decodes a text that is a JSON object or array, and says whether that is an access policy.
func documentIn(text string) (document any, isPolicy bool) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&document) != nil || decoder.InputOffset() != int64(len(text)) {
		return nil, false
	}
	fields, _ := document.(map[string]any)
	return document, fields["Statement"] != nil || fields["bindings"] != nil
}
