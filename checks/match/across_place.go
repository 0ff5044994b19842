package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// Whereabouts says whether two roots mean the same account, project, region or cluster.
type Whereabouts uint8

// The answers.
const (
	Unsure Whereabouts = iota
	SamePlace
	Elsewhere
)

// places compares where two sides keep their objects.
type places struct {
	from, to *Side
	answers  map[*plan.Change]Whereabouts
	// twins holds the providers for which the sides are environments of one design. It is nil until needed.
	twins map[string]bool
}

func newPlaces(from, to *Side) *places {
	return &places{from: from, to: to, answers: map[*plan.Change]Whereabouts{}}
}

// Reaches says whether an address of another root, which has no plan, is in the place where an old object lives.
func Reaches(from *Side, old *plan.Change, to *Side, address addrs.Address) Whereabouts {
	unknown := plan.NewValue(nil, true, nil)
	where := newPlaces(from, to).decide(old, &plan.Change{Address: address, Provider: old.Provider, After: unknown})
	// The environments of one design may get their credentials from outside.
	if where == SamePlace && from.Head != nil && slices.ContainsFunc(to.Head.Top.Module.Blocks("resource", "module"), func(block *source.Block) bool {
		return from.Head.Top.Module.Block(block.RefName()) != nil
	}) {
		return Unsure
	}
	return where
}

func (p *places) compare(pair Pair) Whereabouts {
	if _, known := p.answers[pair.New]; !known {
		p.answers[pair.New] = p.decide(pair.Old, pair.New)
	}
	return p.answers[pair.New]
}

func text(object plan.Value, path string) string {
	if value, _ := object.At(path).Scalar(); !isDigest(value) {
		return value
	}
	return ""
}

// sameSerial compares what the cloud gave an object, which only an import shows for the new one.
func sameSerial(old, next *plan.Change) Whereabouts {
	for _, path := range []string{"arn", "metadata.0.uid", "self_link"} {
		was, is := text(old.Before, path), text(next.Before, path)
		switch {
		case was == "" || is == "":
		case provider.Same(path, was, is):
			return SamePlace
		default:
			return Elsewhere
		}
	}
	return Unsure
}

func (p *places) decide(old, next *plan.Change) Whereabouts {
	if provider.For(next.Address.Type).Generated {
		return SamePlace
	}
	if answer := sameSerial(old, next); answer != Unsure {
		return answer
	}
	was, is := p.from.formerSettings(old), p.to.settingsFor(next)
	region := sameRegion(old, next, was, is)
	if region == Elsewhere {
		return Elsewhere
	}
	if account := p.sameAccount(old, next, was, is); account != SamePlace {
		return account
	}
	return region
}

// sameRegion looks at what the new object leaves to its provider. The matcher has compared the rest.
func sameRegion(old, next *plan.Change, was, is settings) Whereabouts {
	for _, name := range []string{"region", "zone"} {
		value, stored := next.After.Attr(name), text(old.Before, name)
		if arn := strings.Split(text(old.Before, "arn"), ":"); name == "region" && len(arn) > 5 {
			stored = cmp.Or(stored, arn[3])
		}
		switch {
		case stored == "" || value.Raw() != nil:
		case is.known(name) != "" && !provider.Same(name, stored, is[name]):
			return Elsewhere
		case is.known(name) == "" && (is[name] != "" || was[name] != ""):
			return Unsure
		}
	}
	return SamePlace
}

func (p *places) sameAccount(old, next *plan.Change, was, is settings) Whereabouts {
	var before, after string
	if strings.HasPrefix(next.Provider, "google") {
		before, after = text(old.Before, "project"), cmp.Or(text(next.After, "project"), is.known("project"))
		// Without a project it names its parent, and one that is written but unknown is an object that moved with it.
		if config := p.to.configOf(next); before == "" || config != nil && config.Expressions["project"] != nil && next.After.Attr("project").IsUnknown() {
			return SamePlace
		}
		if after != "" && before == after {
			return SamePlace
		}
	} else {
		before = cmp.Or(was.account(), accountOf(old.Before), p.from.accountInState(old.Provider))
		after = cmp.Or(is.account(), p.to.accountInState(next.Provider))
	}
	configured := was.compare(is)
	switch {
	case before != "" && after != "" && !strings.EqualFold(before, after):
		return Elsewhere
	case before != "" && after != "" && configured == Elsewhere:
		return Unsure
	case before != "" && after != "":
		return SamePlace
	case configured == SamePlace && was.known("host") == "" && p.areTwins(next.Provider):
		return Unsure
	default:
		return configured
	}
}

// accountOf reads an AWS account or an Azure subscription from an object.
func accountOf(object plan.Value) string {
	if arn := strings.Split(text(object, "arn"), ":"); len(arn) > 5 && arn[4] != "aws" {
		return arn[4]
	}
	if rest, found := strings.CutPrefix(text(object, "id"), "/subscriptions/"); found {
		subscription, _, _ := strings.Cut(rest, "/")
		return subscription
	}
	return ""
}

// accountInState returns the one account that all of a provider's objects are in, if the root configures it only once.
func (s *Side) accountInState(name string) string {
	if account, known := s.accounts[name]; known {
		return account
	}
	found := map[string]bool{}
	for _, change := range s.Plan.Changes {
		if change.Provider == name && !change.Address.Data {
			found[accountOf(change.Before)] = true
		}
	}
	for _, data := range s.Plan.DataSources {
		if name == "aws" && data.Address.Type == "aws_caller_identity" {
			found[text(data.Value, "account_id")] = true
		}
	}
	if delete(found, ""); s.accounts == nil {
		s.accounts = map[string]string{}
	}
	if s.accounts[name] = ""; len(found) == 1 && len(s.configKeys(name)) < 2 {
		s.accounts[name] = slices.Collect(maps.Keys(found))[0]
	}
	return s.accounts[name]
}

// areTwins reports whether both roots keep an object of one name at one address. They then get different credentials from outside,
// however alike their configurations are.
func (p *places) areTwins(name string) bool {
	if p.twins == nil && p.from != p.to {
		p.twins = map[string]bool{}
		kept := map[string]bool{}
		for _, side := range []*Side{p.from, p.to} {
			for _, change := range side.Plan.Changes {
				key, named := handle(change, change.After)
				switch key += change.Address.String(); {
				case !named || !change.Stays() || change.Address.Data:
				case side == p.from:
					kept[key] = true
				case kept[key]:
					p.twins[change.Provider] = true
				}
			}
		}
	}
	return p.twins[name]
}
