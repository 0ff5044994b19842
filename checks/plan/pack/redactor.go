package pack

import (
	"slices"
	"strconv"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// redactor gives each text the form that it has in a packed plan.
type redactor struct {
	*survey
	digester
	done map[string]string
	// mentionable are the readable handles. It is made when first needed.
	mentionable *index
}

func newRedactor(found *survey) *redactor {
	return &redactor{survey: found, digester: newDigester(), done: map[string]string{}}
}

func (r *redactor) text(text string, at *place, marked bool) string {
	if marked && !r.byStep[text] || at.risk == password && !isTrivial(text) && r.unmarked(text) == text {
		return r.digest(text)
	}
	return r.unmarked(text)
}

func (r *redactor) number(text string, at *place, marked bool) string {
	if marked || at.risk == password || r.hidesNumber(text) {
		return r.digest(text)
	}
	return text
}

func (s *survey) hidesNumber(text string) bool { return len(text) >= shortestSought && s.whole[text] }

func (r *redactor) key(key string, _ bool) string {
	if r.isReadableKey(key) {
		return key
	}
	return r.digest(key)
}

// hides reports whether unmarked would change a text, mostly without the work of doing so.
func (r *redactor) hides(text string) bool {
	if r.isPolicy(text) {
		return r.unmarked(text) != text
	}
	return r.isSecret(text) || !r.isReadable(text) || len(r.copiesIn(text)) > 0
}

func (r *redactor) isPolicy(text string) bool {
	return len(r.policies) > 0 && strings.Contains(text, "{") && r.policies[normalised(text)]
}

func (r *redactor) unmarked(text string) string {
	result, done := r.done[text]
	if !done && text != "" {
		result = r.redact(text)
		r.done[text] = result
	}
	return result
}

func (r *redactor) redact(text string) string {
	switch {
	case r.byStep[text]:
		return r.stepByStep(text)
	case r.isSecret(text):
		return r.digest(text)
	case r.isPolicy(text):
		return r.policy(text)
	case !r.isReadable(text):
		return r.digest(text) + r.mentionsIn(text)
	}
	// In a name the rest stays, since the rules take names apart.
	copies := r.copiesIn(text)
	if len(copies) > 0 && (len(r.encoded.find(text)) > 0 || strings.ContainsAny(text, " \t\"'=?&;")) {
		return r.digest(text)
	}
	return replaceSpans(text, copies, r.digest)
}

// stepByStep leaves of a marked full name its form, and the steps that can be read elsewhere.
func (r *redactor) stepByStep(text string) string {
	steps := stepsOf(text)
	hidden := r.copiesIn(text)
	for i, step := range steps {
		if word := text[step.start:step.end]; r.isSecret(word) || !r.isReadable(word) && (i > 0 || !isPlain(word)) {
			hidden = append(hidden, step)
		}
	}
	return replaceSpans(text, hidden, r.digest)
}

// mentionsIn lists the readable ids that a hidden text holds, which is how the matcher tells whose it is.
func (r *redactor) mentionsIn(text string) string {
	if r.telling[text] > open || r.marked[text] {
		return ""
	}
	if r.mentionable == nil {
		r.mentionable = newIndex()
		for handle := range r.handles {
			if !r.isPolicy(handle) && !r.hides(handle) {
				r.mentionable.add(handle)
			}
		}
	}
	var mentions []string
	text, end := fold(normalised(text)), 0
	r.mentionable.each(text, func(found span) {
		if found.end > end {
			mentions, end = append(mentions, " "+text[found.start:found.end]), found.end
		}
	})
	slices.Sort(mentions)
	return strings.Join(slices.Compact(mentions), "")
}

// hideKeysOf replaces the instance keys that hold a credential. They are numbered, so that a finding keeps its id from one plan to the next.
func (r *redactor) hideKeysOf(p *plan.Plan) {
	numbers := map[string]addrs.Key{}
	hide := func(key addrs.Key) addrs.Key {
		name, named := key.Name()
		if !named || r.addressed[name] {
			return key
		}
		if _, seen := numbers[name]; !seen {
			numbers[name] = addrs.NameKey(plan.DigestPrefix + strconv.Itoa(len(numbers)+1))
		}
		return numbers[name]
	}
	address := func(address addrs.Address) addrs.Address {
		address.Module, address.Key = slices.Clone(address.Module), hide(address.Key)
		for i := range address.Module {
			address.Module[i].Key = hide(address.Module[i].Key)
		}
		return address
	}
	for _, change := range p.Changes {
		if change.Address = address(change.Address); change.Previous != nil {
			change.Previous = new(address(*change.Previous))
		}
	}
	for i := range p.DataSources {
		p.DataSources[i].Address = address(p.DataSources[i].Address)
	}
}
