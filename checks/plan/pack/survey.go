package pack

import (
	"encoding/json"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

type texts = map[string]bool

// survey is what a walk over the whole plan learns about its texts.
type survey struct {
	places *places
	// written are in the repository, and addressed are the keys and names in addresses.
	written, addressed texts
	// names are unmarked identities, roles and principals. Of those, ownNames are what objects are called.
	names, ownNames texts
	// policies are those of grants, normalised.
	policies texts
	// sources may be what a name was made from, and generated ids may have been cut short for one.
	sources, generated texts
	// handles are what objects are referred to by, inside any other text.
	handles texts
	// telling has the highest risk of the names that a text stands under.
	telling map[string]risk
	// markedNames are the marked texts that name something, and secretKeys are the keys of marked maps.
	marked, markedNames, secretKeys texts

	secrets
	// parts are the texts that can be read inside a name anyway, in lower case. It is nil until first needed.
	parts texts
}

func surveyOf(p *plan.Plan) *survey {
	s := &survey{
		places: newPlaces(), addressed: texts{}, names: texts{}, ownNames: texts{}, policies: texts{}, sources: texts{}, handles: texts{},
		generated: texts{}, telling: map[string]risk{}, marked: texts{}, markedNames: texts{}, secretKeys: texts{},
	}
	if p.Written != nil {
		s.written = p.Written()
	}
	for _, change := range p.Changes {
		s.noteAddress(change.Address)
		if change.Previous != nil {
			s.noteAddress(*change.Previous)
		}
		top := s.places.of(change.Address.Type)
		s.visit(change.Before, top, change.Address.Data)
		if !change.Actions.NoOp() || change.After.HasMarked() || change.Before.IsNull() {
			s.visit(change.After, top, change.Address.Data)
		}
	}
	for _, source := range p.DataSources {
		s.noteAddress(source.Address)
		s.visit(source.Value, s.places.of(source.Address.Type), true)
	}
	for name, value := range p.Variables {
		s.visit(value, s.places.free.child(name), true)
	}
	for _, value := range p.MarkedElsewhere {
		if !isBundle(value) {
			value.EachMarked(func(text string) { s.marked[text] = true })
		}
	}
	if p.Config != nil {
		s.visitConfig(p)
	}
	s.chooseSecrets()
	return s
}

// isBundle is true of an output that is marked as a whole for one secret in it, beside all the names.
func isBundle(value plan.Value) bool {
	return value.IsMarked() && (value.IsObject() || value.IsList())
}

func (s *survey) noteAddress(address addrs.Address) {
	for _, step := range address.Module.Child(address.Name, address.Key) {
		s.addressed[step.Name] = true
		if key, ok := step.Key.Name(); ok && !s.addressed[key] && !holdsCredential(key) {
			s.addressed[key], s.names[key] = true, true
		}
	}
}

// visit is given isSource for what the configuration reads, rather than makes.
func (s *survey) visit(value plan.Value, at *place, isSource bool) {
	switch raw := value.Raw().(type) {
	case string:
		s.note(raw, at, value.IsMarked())
		if isSource {
			s.sources[raw] = true
		}
	case json.Number:
		if value.IsMarked() {
			s.marked[raw.String()] = true
		}
	case []any:
		for i := range raw {
			s.visit(value.Index(i), at.element(), isSource)
		}
	case map[string]any:
		for name, inner := range raw {
			if !at.schema && value.IsMarked() {
				s.noteKey(name, true)
			}
			if holdsText(inner) {
				s.visit(value.Attr(name), at.child(name), isSource)
			}
		}
	}
}

func (s *survey) note(text string, at *place, marked bool) {
	switch {
	case marked:
		s.marked[text] = true
		if at.isNaming() {
			s.markedNames[text] = true
		}
		return
	case at.use == policy:
		s.notePolicy(text)
	case at.use != compared, provider.IsFullName(text):
		s.names[normalised(text)] = true
	case at.risk > open:
		s.telling[text] = max(s.telling[text], at.risk)
	}
	if at.use == ownName {
		s.ownNames[text] = true
	}
	if at.isHandle() {
		if s.handles[text] = true; at.kind.Generated {
			s.sources[text] = true
		}
		if at.kind.Generated && at.path == "id" {
			s.generated[text] = true
		}
	}
}

func (s *survey) noteKey(key string, marked bool) {
	if marked && !isAttributeName(key) {
		s.secretKeys[key] = true
	}
}

func (s *survey) visitConfig(p *plan.Plan) {
	walker{
		places: s.places,
		text: func(text string, at *place, marked bool) string {
			s.note(text, at, marked)
			s.sources[text] = true
			return text
		},
		number: func(text string, _ *place, marked bool) string {
			if marked {
				s.marked[text] = true
			}
			return text
		},
		key: func(key string, marked bool) string {
			s.noteKey(key, marked)
			return key
		},
	}.config(p.Config)
	for _, config := range p.Config.ProviderConfigs {
		if config.ModuleAddress == "" {
			s.noteScope(config.Expressions, p.Variables)
		}
	}
}

// noteScope finds the variables that give a provider its project or region, which no object need show before the apply.
func (s *survey) noteScope(settings map[string]*tfjson.Expression, variables map[string]plan.Value) {
	for name, setting := range settings {
		if at := s.places.settings.child(name); at.isNaming() && len(setting.References) == 1 {
			variable, _ := strings.CutPrefix(setting.References[0], "var.")
			if text, isText := variables[variable].Raw().(string); isText {
				s.note(text, at, variables[variable].IsMarked())
			}
		}
	}
}
