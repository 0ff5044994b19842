package rekey

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

var (
	errNoList      = errors.New("the instances do not stand for the elements of one list")
	errOnlyCount   = errors.New("a block waits for another through its count alone")
	errNotEditable = errors.New("the block is declared or used in a JSON file, an override file or one with a syntax error")
)

// converter holds one family's conversion while it is written.
type converter struct {
	*Rewrite
	spelling
	ordered []*site
}

// Convert turns the family's count, or its for_each over positions, into a for_each with lasting keys.
// The worlds must be all that use the module.
func Convert(f *RepeatGroup, worlds []*World) (*Rewrite, error) {
	c, err := survey(f, worlds)
	if err != nil {
		return nil, err
	}
	if err := editable(f.Blocks); err != nil {
		return nil, err
	}
	for _, member := range f.Blocks {
		if !keepsDependency(member) {
			return nil, errOnlyCount
		}
		c.Edits = append(c.Edits, c.repeat(member)...)
	}
	for _, block := range c.module.Blocks() {
		if err := c.rewriteBlock(block); err != nil {
			return nil, err
		}
	}
	return c.Rewrite, nil
}

// KeysFor returns the keys that a conversion would give in one instance of the module, or nil.
func KeysFor(f *RepeatGroup, w *World, module addrs.Path) []string {
	c, err := survey(f, []*World{w})
	if err != nil {
		return nil
	}
	return c.Keys(w, module)
}

// survey evaluates the list everywhere, and chooses the key.
func survey(f *RepeatGroup, worlds []*World) (*converter, error) {
	if len(f.Blocks) == 0 || f.collection() == nil {
		return nil, errNoList
	}
	c := &converter{
		Rewrite:  &Rewrite{Group: f, usesOldIndex: map[position]bool{}},
		spelling: spelling{repetition: repetitionOf(f.Blocks[0]), module: f.Blocks[0].Module, list: f.collection()},
	}
	var sites []*site
	c.sites, sites = sitesOf(f, worlds)
	for _, s := range sites {
		if s.scope.Eval(c.list, source.Instance{}).Type().IsSetType() {
			return nil, errNoList
		}
		populated, err := s.load(f)
		if err != nil {
			return nil, err
		}
		if populated {
			c.ordered = append(c.ordered, s)
		}
		c.optional = c.optional || c.mayBeNull(s.scope)
	}
	if len(c.ordered) == 0 {
		return nil, errUnknownList
	}
	var err error
	if c.key, err = chooseKey(f, c.ordered); err != nil {
		return nil, err
	}
	for _, s := range c.ordered {
		for _, element := range s.elements {
			key, _ := c.key.of(element)
			s.keys = append(s.keys, key)
		}
		s.learn(c.key)
	}
	return c, nil
}

// mayBeNull reports whether the list is null here, or the source expects that it can be.
func (c *converter) mayBeNull(scope *source.Scope) bool {
	value, problems := scope.Evaluate(c.list, nil)
	return problems.HasErrors() || value.IsNull() || nullTest.MatchString(c.condition(c.Group.Blocks[0])) ||
		slices.ContainsFunc(scope.Follow(c.list), func(step source.Step) bool {
			variable := c.module.Variables[step.Name]
			return step.Kind == source.VariableStep && step.Scope == scope && variable != nil && source.Literal(variable.Argument("default")).IsNull()
		})
}

var nullTest = regexp.MustCompile(`\bnull\b|\b(try|can)\(`)

// keepsDependency reports whether a block that counts along another would still refer to it, and so wait for it.
func keepsDependency(member *source.Block) bool {
	r, refers := repetitionOf(member), false
	if !r.counted || r.chainedTo == nil {
		return true
	}
	source.Expressions(member.Syntax.Body, func(attribute *hclsyntax.Attribute) {
		text := attribute.SrcRange.SliceBytes(member.File.Bytes)
		refers = refers || attribute != member.Repetition() && (mentions(text, []*source.Block{r.chainedTo}) || source.RefersTo(attribute.Expr, "local"))
	})
	return refers
}

// editable fails if the blocks, or any reference to them, lie where no fix can reach.
func editable(blocks []*source.Block) error {
	module := blocks[0].Module
	if module.Broken || slices.ContainsFunc(blocks, func(block *source.Block) bool { return !block.Editable() }) {
		return errNotEditable
	}
	reachable := map[int]bool{}
	for _, file := range module.Files {
		clear(reachable)
		for _, block := range module.Blocks() {
			if block.File == file && !file.JSON {
				reachable[block.Range.Start.Byte] = true
			}
		}
		for _, syntax := range file.Body.Blocks {
			text := file.Bytes
			if !file.JSON {
				text = syntax.Range().SliceBytes(text)
			}
			if !reachable[syntax.Range().Start.Byte] && mentions(text, blocks) {
				return errNotEditable
			}
		}
	}
	return nil
}

func mentions(text []byte, blocks []*source.Block) bool {
	return slices.ContainsFunc(blocks, func(block *source.Block) bool { return bytes.Contains(text, []byte(block.RefName())) })
}

// repeat rewrites a member's count or for_each.
func (c *converter) repeat(member *source.Block) []finding.Edit {
	attribute, r := member.Repetition(), repetitionOf(member)
	if r.counted {
		return []finding.Edit{edit.Replace(attribute.SrcRange, "for_each = "+c.forEach(member))}
	}
	if r.chainedTo != nil {
		return nil
	}
	loop, inline := bare(attribute.Expr).(*hclsyntax.ForExpr)
	if !inline || loop.KeyExpr == nil || loop.Group || !isName(loop.ValExpr, loop.ValVar) {
		return []finding.Edit{edit.Replace(attribute.Expr.Range(), c.forEach(member))}
	}
	edits := []finding.Edit{edit.Replace(loop.KeyExpr.Range(), c.key.spell(loop.ValVar))}
	if loop.KeyVar != "" && (loop.CondExpr == nil || !source.RefersTo(loop.CondExpr, loop.KeyVar)) {
		edits = append(edits, withoutKeyVariable(member.File, loop)...)
	}
	return edits
}

// withoutKeyVariable turns "for i, v in" into "for v in".
func withoutKeyVariable(file *source.File, loop *hclsyntax.ForExpr) []finding.Edit {
	header := hcl.Range{Filename: file.Path, Start: loop.OpenRange.End, End: loop.CollExpr.Range().Start}
	tokens, _ := hclsyntax.LexExpression(header.SliceBytes(file.Bytes), file.Path, header.Start)
	for i, token := range tokens {
		if token.Type == hclsyntax.TokenComma && i > 0 && tokens[i-1].Type == hclsyntax.TokenIdent && tokens[i+1].Type == hclsyntax.TokenIdent {
			return []finding.Edit{{File: file.Path, Start: tokens[i-1].Range.Start.Byte, End: tokens[i+1].Range.Start.Byte}}
		}
	}
	return nil
}
