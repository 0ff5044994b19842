package source

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	maxNesting = 256
	// Operators nest the tree too, but long chains of || are honest, so they get more room than brackets.
	maxOperators = 4096
	// A file this small cannot overflow the parser's stack, however it hides its depth.
	harmlessBytes = 64 << 10
)

// nestsTooDeep guards the parser, which recurses without a limit.
func nestsTooDeep(data []byte) bool {
	if len(data) <= harmlessBytes && !bracketsLookDeep(data) {
		return false
	}
	// Tokens take a hundred times the room of their bytes, so look at the start before lexing everything.
	for size := harmlessBytes; size < len(data); size *= 8 {
		if tokensTooDeep(data[:size]) {
			return true
		}
	}
	return tokensTooDeep(data)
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

func tokensTooDeep(data []byte) bool {
	type level struct {
		opener    hclsyntax.TokenType
		operators int
	}
	tokens, _ := hclsyntax.LexConfig(data, "", hcl.InitialPos)
	stack := []level{{opener: hclsyntax.TokenOBrace}}
	for _, token := range tokens {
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
