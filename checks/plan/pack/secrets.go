package pack

import (
	"slices"

	"steadyplan/checks/provider"
)

// shortestCopied is the shortest secret whose copies are hidden too. Shorter texts are equal by chance.
const shortestCopied = 4

// secrets are what is hidden even where it would be readable: the copies of marked values, which Terraform leaves
// unmarked after nonsensitive(), in computed attributes and in the state.
type secrets struct {
	whole           texts
	copies, encoded *index
	// steps are the names of objects that something refers to by a marked value. However short, they are hidden in
	// every spelling, or else the reference would no longer lead to the object.
	steps texts
	// byStep are the marked full names that hold one of those, and are hidden step by step.
	byStep texts
}

func (s *survey) chooseSecrets() {
	s.secrets = secrets{whole: texts{}, copies: newIndex(), encoded: newIndex(), steps: texts{}, byStep: texts{}}
	for text := range s.markedNames {
		if s.ownNames[text] && !isTrivial(text) {
			s.steps[text] = true
		}
	}
	for text := range s.marked {
		if name := s.nameIn(text); name != "" {
			s.steps[name], s.byStep[text] = true, true
		} else if len(text) >= shortestCopied && !s.addressed[text] && text != "true" && text != "false" {
			s.whole[text] = true
			s.copies.add(text)
			for _, form := range encodings(text) {
				s.encoded.add(form)
			}
		}
	}
}

// nameIn returns the object's own name that a marked full name ends in, before the domain if it is an address.
func (s *survey) nameIn(text string) string {
	if !s.markedNames[text] && !provider.IsFullName(text) || hasSecretForm(text) {
		return ""
	}
	steps := stepsOf(text)
	if n := len(steps); n > 1 && text[steps[n-1].start-1] == '@' {
		steps = steps[:n-1]
	} else if n < 2 || !provider.IsFullName(text) {
		return ""
	}
	last := text[steps[len(steps)-1].start:steps[len(steps)-1].end]
	if isTrivial(last) || !s.ownNames[last] && !s.marked[last] {
		return ""
	}
	return last
}

func (s *secrets) isSecret(text string) bool {
	return s.whole[text] || s.steps[text] || s.byStep[text]
}

// copiesIn finds the marked values in a text, as they are or encoded.
func (s *secrets) copiesIn(text string) []span {
	found := append(s.copies.find(text), s.encoded.find(text)...)
	if len(s.steps) > 0 {
		found = append(found, slices.DeleteFunc(stepsOf(text), func(step span) bool { return !s.steps[text[step.start:step.end]] })...)
	}
	return found
}

func (s *survey) markedKeys() (count int) {
	for key := range s.addressed {
		if s.names[key] && (s.marked[key] && !isPlain(key) || len(s.copies.find(key)) > 0) {
			count++
		}
	}
	return count
}
