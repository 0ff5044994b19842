package pack

import (
	"slices"
	"strings"

	"steadyplan/checks/provider"
)

// isReadable is the list of what may be read. It is asked only about a text that is no marked value.
func (s *survey) isReadable(text string) bool {
	bare := normalised(text)
	switch {
	case isTrivial(text), s.addressed[text]:
		return true
	case s.names[bare], s.isPart(bare):
		return !hasSecretForm(text) && !isSecretURL(text) && !isSHA(text)
	case s.written[bare], s.written[bare+"."], s.written[bare+"\n"]:
		return !LooksSecret(text) && (s.telling[text] == open || s.telling[text] == suspect && isPlain(text))
	default:
		return s.sources[text] && s.telling[text] == open && s.isListOfNames(text)
	}
}

// isListOfNames is true of the likes of TF_VAR_teams=web,ops, which the source splits.
func (s *survey) isListOfNames(text string) bool {
	return strings.Contains(text, ",") && !slices.ContainsFunc(strings.Split(text, ","), func(item string) bool {
		item = strings.TrimSpace(item)
		return s.isSecret(item) || !s.isPart(item) || !s.isReadable(item)
	})
}

// isSHA is true of the id that providers give a file or a rendered template, against which guesses at its content can be tested.
func isSHA(text string) bool {
	const shortest = 40
	return len(text) >= shortest && strings.Trim(text, "0123456789abcdef") == ""
}

// isSecretURL is true of a link that may be all it takes to get in, as a webhook's is.
func isSecretURL(text string) bool {
	_, rest, isURL := strings.Cut(text, "://")
	if _, path, _ := strings.Cut(rest, "/"); isURL && !provider.IsFullName(text) {
		for step := range strings.SplitSeq(path, "/") {
			if strings.Contains(step, "?") || looksRandom(step) && !strings.Contains(rest, ".azure.") && !strings.Contains(rest, ".amazonaws.com/") {
				return true
			}
		}
	}
	return false
}

// isReadableKey is isReadable for the key of a map, which JSON does not tell from the name of an attribute.
func (s *survey) isReadableKey(key string) bool {
	return !s.secretKeys[key] && !s.isSecret(key) && len(s.copiesIn(key)) == 0 && (isFieldName(key) || s.isReadable(key)) || s.addressed[key]
}

// isFieldName is true of the likes of disk_size_gb, CostCenter and ipv4_address.
func isFieldName(key string) bool {
	const longestWord, mostDigits = 20, 3
	digits := 0
	for word := range strings.SplitSeq(key, "_") {
		for _, c := range []byte(fold(word)) {
			if '0' <= c && c <= '9' {
				digits++
			} else if c < 'a' || c > 'z' {
				return false
			}
		}
		if len(word) > longestWord {
			return false
		}
	}
	return digits <= mostDigits && !looksRandom(key)
}

func (s *survey) isPart(text string) bool {
	if s.parts == nil {
		s.parts = texts{}
		s.findParts()
	}
	return s.parts[fold(text)]
}

// findParts finds what can be read off the names: each step of a path, and the sources that a name was made from.
// The one lets a short name be compared with a full one, and the other lets a list of names give keys.
func (s *survey) findParts() {
	long, short, initials := newIndex(), texts{}, [256]bool{}
	for text := range s.sources {
		if text = fold(normalised(text)); len(text) >= shortestSought {
			long.add(text)
		}
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); len(item) >= shortestSought {
				long.add(item)
			} else if item != "" {
				short[item], initials[item[0]] = true, true
			}
		}
	}
	for id := range s.generated {
		if len(id) > shortestSought {
			long.add(id[:shortestSought])
		}
	}
	for name := range s.names {
		if s.isSecret(name) && !s.byStep[name] || !s.isReadable(name) {
			continue
		}
		name = fold(replaceSpans(name, s.copiesIn(name), func(string) string { return "/" }))
		for step := range strings.SplitSeq(name, "/") {
			s.parts[step] = true
			for piece := range strings.FieldsFuncSeq(step, isSeparator) {
				s.parts[piece] = true
			}
		}
		long.each(name, func(found span) { s.parts[name[found.start:found.end]] = true })
		for start := range len(name) {
			for end := start + 1; initials[name[start]] && end <= min(len(name), start+shortestSought-1); end++ {
				if short[name[start:end]] {
					s.parts[name[start:end]] = true
				}
			}
		}
	}
	// The matcher works out a name such as substr(random_uuid.a.id, 0, 8) again, which takes the whole id.
	for id := range s.generated {
		if len(id) > shortestSought && s.parts[fold(id[:shortestSought])] {
			s.parts[fold(id)] = true
		}
	}
}

func isSeparator(r rune) bool { return r == '/' || r == ':' || r == '@' }

// stepsOf returns the spans between the separators of a name.
func stepsOf(text string) (steps []span) {
	start := 0
	for i, r := range text + "/" {
		if isSeparator(r) {
			if i > start {
				steps = append(steps, span{start, i})
			}
			start = i + 1
		}
	}
	return steps
}
