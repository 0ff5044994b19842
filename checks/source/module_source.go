package source

import (
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

type sourceKind uint8

const (
	// unknownSource is computed from values that only a plan has.
	unknownSource sourceKind = iota
	localSource
	remoteSource
	// outsideSource is a path that leaves the repository.
	outsideSource
)

// moduleSource is where a module call or a Terragrunt unit takes its module from.
type moduleSource struct {
	kind sourceKind
	dir  string
	// text is a remoteSource, as far as it is known.
	text string
	// name is the last part of a path.
	name string
	// prefix and suffix are what is known of the folder of an unknownSource.
	prefix, suffix string
}

// mayBe reports whether the source is, or could turn out to be, the folder.
func (s moduleSource) mayBe(dir string) bool {
	return s.kind == localSource && s.dir == dir ||
		s.kind == unknownSource && strings.HasPrefix(dir+"/", s.prefix) && strings.HasSuffix("/"+dir, s.suffix)
}

func isLocalPath(source string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(source, `\`, "/"), "/")
	return first == "." || first == ".." || strings.HasPrefix(source, topMark)
}

// parseSource reads a source that is written in the folder from.
func parseSource(text, from string) moduleSource {
	if !isLocalPath(text) {
		return moduleSource{kind: remoteSource, text: text}
	}
	dir, inside := inRepository(from, strings.ReplaceAll(text, `\`, "/"))
	if !inside {
		return moduleSource{kind: outsideSource, name: path.Base(dir)}
	}
	return moduleSource{kind: localSource, dir: dir, name: path.Base(dir)}
}

// looksRemote matches a part of a source that no path has.
var looksRemote = regexp.MustCompile(`::|://|\?|@|^[\w-]+(\.[\w-]+)+/`)

// sourceOf reads a source from its value or, if that is unknown, from the text around the unknown parts.
func sourceOf(expr hclsyntax.Expression, value cty.Value, from string) moduleSource {
	if text := textOf(value); text != "" {
		return parseSource(text, from)
	}
	var start, end string
	if !value.IsKnown() && value.Type() == cty.String {
		start = value.Range().StringPrefix()
	}
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 0 {
		end = textOf(Literal(template.Parts[len(template.Parts)-1]))
	}
	if looksRemote.MatchString(start) || strings.Contains(end, "?") {
		return moduleSource{kind: remoteSource, text: start}
	}
	source := moduleSource{kind: unknownSource}
	if known := parseSource(start[:strings.LastIndexByte(start, '/')+1], from); known.kind == localSource && known.dir != "." {
		source.prefix = known.dir + "/"
	}
	if end != "" && !strings.Contains(end, "..") {
		source.suffix = strings.TrimRight(path.Clean("x" + end)[1:], "/")
	}
	return source
}

// moduleSource resolves a call's source as far as the module's own locals allow.
func (b *Block) moduleSource() moduleSource {
	expr := b.Argument("source")
	if expr == nil {
		return moduleSource{kind: remoteSource}
	}
	value := Literal(expr)
	if !value.IsKnown() {
		value = (&constants{locals: b.Module.Locals, functions: pureContext}).eval(expr)
	}
	return sourceOf(expr, value, b.Module.Dir)
}

// Source returns a module call's source, or "" if it is no literal.
func (b *Block) Source() string { return textOf(Literal(b.Argument("source"))) }

// LocalSource returns the folder that a module call names, if that is in the repository whatever the inputs are.
func (b *Block) LocalSource() (string, bool) {
	source := b.moduleSource()
	return source.dir, source.kind == localSource
}
