package source

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	maxNesting = 256
	maxTokens  = 2_000_000
	// Operators nest the tree too, but long chains of || are honest, so they get more room than brackets.
	maxOperators = 4096
	// A file this small cannot overflow the parser's stack, however it hides its depth.
	harmlessBytes = 64 << 10
)

var (
	errDeep   = fmt.Errorf("nests deeper than the limit of %d", maxNesting)
	errTokens = errors.New("has more than the limit of two million tokens")
	errNumber = fmt.Errorf("has a number past the limit of %d digits", maxDigits)
)

type lexer func(data []byte, name string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// pastLimit guards the parser, which recurses without a limit and holds all tokens at once.
func pastLimit(data []byte, lex lexer) error {
	if len(data) <= harmlessBytes && !bracketsLookDeep(data) && !numbersLookHuge(data) {
		return nil
	}
	// Tokens take a hundred times the room of their bytes, so look at the start before lexing everything.
	for size := harmlessBytes; ; size *= 8 {
		tokens, _ := lex(data[:min(size, len(data))], "", hcl.InitialPos)
		switch {
		case tokensTooDeep(tokens):
			return errDeep
		case slices.ContainsFunc(tokens, isHugeLiteral):
			return errNumber
		case size >= len(data):
			return nil
		case size == harmlessBytes && tooManyTokens(data, lex):
			return errTokens
		}
	}
}

func isHugeLiteral(token hclsyntax.Token) bool {
	return token.Type == hclsyntax.TokenNumberLit && spellsHuge(string(token.Bytes))
}

// tooManyTokens counts them piece by piece. That is near enough, though a piece may begin inside a string.
func tooManyTokens(data []byte, lex lexer) bool {
	const pieceBytes = 8 << 10
	if len(data) <= maxTokens {
		return false
	}
	count := 0
	for piece := range slices.Chunk(data, pieceBytes) {
		tokens, _ := lex(piece, "", hcl.InitialPos)
		if count += len(tokens); count > maxTokens {
			return true
		}
	}
	return false
}

// bracketsLookDeep is quick and takes no notice of strings and comments.
func bracketsLookDeep(data []byte) bool {
	depth := 0
	for _, c := range data {
		switch c {
		case '[', '{', '(':
			if depth++; depth > maxNesting {
				return true
			}
		case ']', '}', ')':
			depth = max(0, depth-1)
		}
	}
	return false
}

// directiveDepth is how a template's %{ } directive changes the nesting.
var directiveDepth = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}

func tokensTooDeep(tokens hclsyntax.Tokens) bool {
	type level struct {
		opener    hclsyntax.TokenType
		operators int
	}
	directives := 0
	stack := []level{{opener: hclsyntax.TokenOBrace}}
	for i, token := range tokens {
		if i > 0 && tokens[i-1].Type == hclsyntax.TokenTemplateControl {
			if directives = max(0, directives+directiveDepth[string(token.Bytes)]); directives > maxNesting {
				return true
			}
		}
		top := &stack[len(stack)-1]
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			if stack = append(stack, level{opener: token.Type}); len(stack) > maxNesting+1 {
				return true
			}
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			stack = stack[:max(1, len(stack)-1)]
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			top.operators = 0
		case hclsyntax.TokenNewline:
			if top.opener == hclsyntax.TokenOBrace {
				top.operators = 0
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
			hclsyntax.TokenPercent, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp,
			hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan,
			hclsyntax.TokenGreaterThanEq:
			if top.operators++; top.operators > maxOperators {
				return true
			}
		default:
		}
	}
	return false
}
