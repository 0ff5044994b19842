package pack

import (
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// shortestCopied is the shortest secret whose copies are hidden too. Shorter texts are equal by chance.
const shortestCopied = 4

// survey is what the first walk learns about a plan's texts.
type survey struct {
	// addressed are the keys and names in addresses, which Terraform itself prints.
	addressed map[string]bool
	names     map[string]bool
	// risks has the highest risk of the places that a text was seen in.
	risks map[string]risk
	// opaque are the texts that go as a whole for their form: documents, scripts and connection strings.
	opaque map[string]bool
	// policies are the access policies, which the rules read.
	policies   map[string]bool
	seen       map[string]bool
	secretKeys map[string]bool

	// The rest is set by settle.
	inNames         map[string]bool
	secrets         map[string]bool
	copies, encoded *index
	markedKeys      int
}

func newSurvey(p *plan.Plan) *survey {
	s := &survey{
		addressed: map[string]bool{}, names: map[string]bool{}, risks: map[string]risk{}, opaque: map[string]bool{},
		policies: map[string]bool{}, seen: map[string]bool{}, secretKeys: map[string]bool{},
		inNames: map[string]bool{}, secrets: map[string]bool{}, copies: newIndex(), encoded: newIndex(),
	}
	for _, change := range p.Changes {
		s.noteAddress(change.Address)
		s.noteAddress(change.StateAddress())
	}
	for _, source := range p.DataSources {
		s.noteAddress(source.Address)
	}
	return s
}

func (s *survey) noteAddress(address addrs.Address) {
	for _, step := range address.Module.Child(address.Name, address.Key) {
		s.addressed[step.Name] = true
		if key, ok := step.Key.Name(); ok {
			s.addressed[key], s.names[key] = true, true
		}
	}
}

func (s *survey) note(text string, at place) string {
	switch {
	case at.risk == marked || at.risk > open && !isCloudPath(text):
		s.raise(text, at.risk)
	case at.path == "id" || strings.HasPrefix(at.kind, "random_"): // What identifies a generated secret is often the secret.
	case at.names && at.section == inObject:
		s.names[text] = true
	}
	if !s.seen[text] {
		s.seen[text] = true
		s.inspect(text)
	}
	return text
}

func (s *survey) raise(text string, level risk) { s.risks[text] = max(s.risks[text], level) }

// inspect judges a text by its form, and takes note of the secrets inside it, which may stand alone elsewhere.
func (s *survey) inspect(text string) {
	for _, found := range credentialsIn(text) {
		s.raise(text[found.start:found.end], marked)
		s.opaque[text] = true
	}
	document, isPolicy := documentIn(text)
	switch {
	case isPolicy:
		s.policies[text] = true
		delete(s.opaque, text)
	case document != nil:
		s.opaque[text] = text != "{}" && text != "[]"
		walker{text: s.note, key: s.noteKey}.value(plan.NewValue(document, nil, nil), place{section: dropped})
	default:
		for _, found := range assignedIn(text) {
			s.raise(text[found.start:found.end], suspect)
			s.opaque[text] = true
		}
		if strings.Contains(strings.TrimSpace(text), "\n") || isConnectionString(text) {
			s.opaque[text] = true
		} else if looksRandom(text) {
			s.raise(text, hiding)
		}
	}
}

func (s *survey) noteKey(key string, at place) string {
	if at.risk == marked && !isAttributeName(key) && !s.addressed[key] {
		s.secretKeys[key] = true
	}
	for _, found := range credentialsIn(key) {
		s.raise(key[found.start:found.end], marked)
	}
	return key
}

// settle decides which texts are hidden wherever they stand. An unmarked text that is part of a name is none of
// them: the variable secrets = ["db-password"] holds names, and so does the environment variable BUCKET.
func (s *survey) settle() {
	s.findInNames()
	s.chooseSecrets()
	for key := range s.addressed {
		if s.names[key] && (s.risks[key] == marked && !isPlain(key) || len(s.copies.find(key)) > 0) {
			s.markedKeys++
		}
	}
}

func (s *survey) chooseSecrets() {
	for text, level := range s.risks {
		switch {
		case len(text) < shortestCopied, s.addressed[text]:
		case level == marked && s.isPathToSecret(text):
		case level < marked && s.inNames[fold(text)], level == hiding && isPlain(text):
		case level < marked && isPlain(text):
			s.secrets[text] = true
		default:
			s.secrets[text] = true
			s.copies.add(text)
			for _, form := range encodings(text) {
				s.encoded.add(form)
			}
		}
	}
}

func (s *survey) findInNames() {
	long, short := newIndex(), map[string]bool{}
	for text := range s.risks {
		if long.add(text); len(text) < shortestSought {
			short[fold(text)] = true
		}
	}
	for name := range s.names {
		if s.opaque[name] {
			continue
		}
		name = fold(name)
		long.each(name, func(found span) { s.inNames[name[found.start:found.end]] = true })
		for start := range len(name) {
			for end := start + 1; end <= min(len(name), start+shortestSought); end++ {
				if short[name[start:end]] {
					s.inNames[name[start:end]] = true
				}
			}
		}
	}
}

// isPathToSecret is true of b/NAME where NAME is marked too: the provider's spelling of a marked name. Hiding only
// the name keeps the two spellings comparable.
func (s *survey) isPathToSecret(text string) bool {
	last := text[strings.LastIndexByte(text, '/')+1:]
	return last != text && (isCloudPath(text) || text == "b/"+last) &&
		len(last) >= shortestSought && s.risks[last] == marked && !s.addressed[last]
}
