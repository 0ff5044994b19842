package churn

import (
	"errors"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
)

// shownPairs is how many objects a message names.
const shownPairs = 3

// finding fills in what the findings of a cause have in common.
func (c *cause) finding(in *rule.Input) finding.Finding {
	f := finding.Finding{Fix: c.fix, Stale: errors.Is(c.refusal, errStale)}
	if blocks := in.Head.Blocks(c.at); len(blocks) > 0 {
		f.Location = rule.At(blocks[len(blocks)-1].Syntax.DefRange())
	}
	var addresses []addrs.Address
	for _, pair := range c.pairs {
		addresses = append(addresses, pair.Old.StateAddress(), pair.Old.Address, pair.New.Address)
		f.Moves = append(f.Moves, finding.Move{From: pair.Old.StateAddress().String(), To: pair.New.Address.String()})
	}
	slices.SortFunc(addresses, addrs.Address.Compare)
	for _, address := range addresses {
		f.Addresses = append(f.Addresses, address.String())
	}
	f.Addresses = slices.Compact(f.Addresses)
	return f
}

func (r remedy) withheld() finding.Text {
	if r.refusal == nil {
		return nil
	}
	return finding.Textf("No fix is offered: %s.", r.refusal)
}

func code(address addrs.Address) finding.Code { return finding.Code(address.String()) }

// blockName names the cause's block, within the one module instance that it concerns or else within all.
func (c *cause) blockName() finding.Code {
	module := c.at[:len(c.at)-1]
	for _, pair := range c.pairs {
		if at := addrs.PathOf(pair.New.Address); len(at) < len(module) || !slices.Equal(at[:len(module)], module) {
			return finding.Code(c.at.Config())
		}
	}
	return finding.Code(c.at.WithKey(addrs.Key{}).String())
}

// firstFew joins the phrases of the first few items, and counts the rest.
func firstFew[T any](items []T, phrase func(T) finding.Text) finding.Text {
	var text finding.Text
	for i, item := range items[:min(len(items), shownPairs)] {
		if i > 0 {
			text = append(text, finding.Span{Text: ", "})
		}
		text = append(text, phrase(item)...)
	}
	if hidden := len(items) - shownPairs; hidden > 0 {
		text = append(text, finding.Textf(", and %d more", hidden)...)
	}
	return text
}

func dataAtStake(pairs []match.Pair) finding.Text {
	for _, pair := range pairs {
		if store, holds := provider.HoldsData(pair.Old.Address.Type); holds && pair.Old.Deletes() {
			return finding.Textf("What the %s holds would be lost.", store.Noun)
		}
	}
	return nil
}
