package churn

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// listOrigins returns where a shifted list is written.
func listOrigins(in *rule.Input, c *cause) []finding.Location {
	scope := listScope(in, c)
	if scope == nil {
		return nil
	}
	return likeliestFirst(in, scope.Follow(c.group.List()))
}

// lossOrigins returns the lines for which an object goes, likeliest first.
func lossOrigins(in *rule.Input, change *plan.Change) []finding.Location {
	if isReplacedInPlace(in, change) {
		t := rule.Shared(in, traceReplacements)
		root := t.rootOf(change)
		return argumentOrigins(in, root, t.ownPaths(root))
	}
	if twin := namesakeOf(in, change); twin != nil {
		return argumentOrigins(in, twin, match.Obstacles(change, twin))
	}
	at := addrs.PathOf(change.Address)
	blocks := in.Head.Blocks(at)
	if former := in.Base.Blocks(at); len(former) > len(blocks) {
		return gapOf(in.HeadRepo, former[len(blocks)])
	}
	// The block is still there, so the object went with its key or with that of a module around it.
	var steps []source.Step
	for depth, block := range slices.Backward(blocks) {
		if repetition := block.Repetition(); repetition != nil {
			steps = append(steps, stepsFrom(in.Head.Scope(at[:depth].Modules()), repetition)...)
		}
	}
	return likeliestFirst(in, steps)
}

// gapOf returns where a deleted block was: the lines between those of its neighbours that its file still has.
func gapOf(head *source.Repo, deleted *source.Block) []finding.Location {
	file := head.File(deleted.File.Path)
	if file == nil {
		return nil
	}
	name := func(block *hclsyntax.Block) string { return block.Type + " " + strings.Join(block.Labels, " ") }
	kept := map[string]*hclsyntax.Block{}
	for _, block := range file.Body.Blocks {
		kept[name(block)] = block
	}
	gap := finding.Location{File: file.Path, Line: 1, EndLine: file.Body.EndRange.End.Line}
	for _, block := range deleted.File.Body.Blocks {
		switch neighbour := kept[name(block)]; {
		case neighbour == nil || len(block.Labels) == 0:
		case block.Range().Start.Byte < deleted.Range.Start.Byte:
			gap.Line = neighbour.Range().End.Line
		default:
			gap.EndLine = min(gap.EndLine, neighbour.Range().Start.Line)
		}
	}
	return []finding.Location{gap}
}

// argumentOrigins returns the arguments that set the attributes, and where their values are written.
func argumentOrigins(in *rule.Input, change *plan.Change, paths []string) []finding.Location {
	block := in.Head.Block(change.Address)
	if block == nil {
		return nil
	}
	var steps []source.Step
	add := func(argument *hclsyntax.Attribute) {
		steps = append(steps, stepsFrom(in.Head.Scope(change.Address.Module), argument)...)
	}
	for _, path := range paths {
		top, _, _ := strings.Cut(path, ".")
		if argument := block.Arguments[top]; argument != nil {
			add(argument)
		}
		for _, nested := range block.Nested(top) {
			source.Expressions(nested.Body, add)
		}
	}
	return likeliestFirst(in, steps)
}

// stepsFrom returns an argument, and then what it depends on.
func stepsFrom(scope *source.Scope, argument *hclsyntax.Attribute) []source.Step {
	if scope == nil {
		return nil
	}
	own := source.Step{Kind: source.LocalStep, Scope: scope, Name: argument.Name, Definition: argument, Range: argument.SrcRange}
	return append([]source.Step{own}, scope.Follow(argument.Expr)...)
}

// likeliestFirst locates the steps: first what this change edited, then literal lists, then the rest.
func likeliestFirst(in *rule.Input, steps []source.Step) []finding.Location {
	steps = slices.DeleteFunc(steps, func(step source.Step) bool { return step.Kind == source.ResourceStep || step.Range.Filename == "" })
	likelihood := func(step source.Step) int {
		score := 0
		text, _ := in.HeadRepo.Read(step.Range.Filename)
		if step.Definition == nil {
			score++
		} else {
			text = step.Range.SliceBytes(text)
			if _, literal := step.Definition.Expr.(*hclsyntax.TupleConsExpr); literal {
				score++
			}
		}
		if before, _ := in.BaseRepo.Read(step.Range.Filename); in.BaseRepo != nil && !bytes.Contains(before, text) {
			score += 2
		}
		return score
	}
	slices.SortStableFunc(steps, func(a, b source.Step) int { return cmp.Compare(likelihood(b), likelihood(a)) })
	var origins []finding.Location
	for _, step := range steps {
		if at := rule.At(step.Range); !slices.Contains(origins, at) {
			origins = append(origins, at)
		}
	}
	return origins
}
