package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agext/levenshtein"
	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"steadyplan/checks/finding"
)

const (
	maxBytes = 1 << 20
	// GitHub marks a check run stale after 14 days, so no wait may be longer.
	maxTimeout = 14 * 24 * time.Hour
)

// RuleIDs are the names that rules and ignore accept.
var RuleIDs = []string{
	"index-shift", "missing-move", "data-loss", "state-lost", "needless-replace", "name-clash", "singleton-conflict", "positional-key", "replace-cause",
	"grant-lost", "child-lost", "grant-race", "grant-conflict", "grant-window", "grant-revoked",
	"plan-failed", "input-shape", "breaking-upgrade", "breaking-input", "single-item-list", "nullable-flag", "frozen-allowlist",
}

// Parse reads a config file. Its error names every fault with its line.
func Parse(data []byte) (Config, error) {
	if len(data) > maxBytes {
		return Default(), errors.New("the file is larger than the limit of 1 MB")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(spacesForTabs(data)))
	var document, second yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return Default(), nil
	} else if err != nil {
		return Default(), errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	p := parser{config: Default()}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || !isNull(second.Content[0])) {
		p.fail(&yaml.Node{Line: max(1, second.Line)}, "the file must hold one YAML document")
	}
	p.file(document.Content[0])
	if len(p.faults) > 0 {
		return Default(), errors.Join(p.faults...)
	}
	return p.config, nil
}

// spacesForTabs accepts a file that an editor indented with tabs, which YAML forbids.
func spacesForTabs(data []byte) []byte {
	var out []byte
	for line := range bytes.Lines(data) {
		rest := bytes.TrimLeft(line, "\t")
		out = append(append(out, bytes.Repeat([]byte("  "), len(line)-len(rest))...), rest...)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return data // UTF-16, which the decoder reads by itself.
	}
	return out
}

type parser struct {
	config Config
	faults []error
}

func (p *parser) fail(at *yaml.Node, format string, args ...any) {
	const mostFaults = 20
	if len(p.faults) < mostFaults {
		p.faults = append(p.faults, fmt.Errorf("line %d: %s", at.Line, fmt.Sprintf(format, args...)))
	}
}

func (p *parser) file(top *yaml.Node) {
	c := &p.config
	p.mapping(top, "key", map[string]func(*yaml.Node){
		"mode":    func(n *yaml.Node) { c.Mode = Mode(p.choice(n, "mode", string(Block), string(Report))) },
		"timeout": p.timeout,
		"comment": func(n *yaml.Node) { c.OnlyFindings = p.choice(n, "comment", "destroys", "findings") == "findings" },
		"artifacts": func(n *yaml.Node) {
			if c.Artifacts = p.patterns(n); len(c.Artifacts) == 0 {
				p.fail(n, "artifacts needs at least one pattern, or no plan would ever be found")
			}
		},
		"workflows": func(n *yaml.Node) { c.Workflows = p.patterns(n) },
		"roots":     func(n *yaml.Node) { c.Roots = p.patterns(n) },
		"modules":   func(n *yaml.Node) { c.Modules = append([]string{}, p.patterns(n)...) },
		"rules":     p.rules,
		"ignore":    p.ignores,
		"accept":    p.accept,
	})
}

func (p *parser) timeout(node *yaml.Node) {
	timeout, err := time.ParseDuration(p.text(node))
	if err != nil || timeout <= 0 || timeout > maxTimeout {
		p.fail(node, "timeout must be a duration with a unit, such as 60m or 2h, of at most 336h")
	}
	p.config.Timeout = timeout
}

func (p *parser) accept(node *yaml.Node) {
	p.mapping(node, "key", map[string]func(*yaml.Node){
		"by_author": func(n *yaml.Node) {
			if n.ShortTag() != "!!bool" || n.Decode(&p.config.AcceptByAuthor) != nil {
				p.fail(n, "by_author must be true or false")
			}
		},
	})
}

func (p *parser) rules(node *yaml.Node) {
	p.config.Rules = map[string]finding.Severity{}
	readers := map[string]func(*yaml.Node){}
	for _, id := range RuleIDs {
		readers[id] = func(n *yaml.Node) {
			p.config.Rules[id] = finding.Severity(p.choice(n, "severity",
				string(finding.Error), string(finding.Warning), string(finding.Notice), string(Off)))
		}
	}
	p.mapping(node, "rule", readers)
}

func (p *parser) ignores(node *yaml.Node) {
	if node.Kind != yaml.SequenceNode {
		p.fail(node, "ignore must be a list")
		return
	}
	for _, entry := range node.Content {
		var ignore Ignore
		faults := len(p.faults)
		p.mapping(resolved(entry), "key", map[string]func(*yaml.Node){
			"rule":    func(n *yaml.Node) { ignore.Rule = p.choice(n, "rule", RuleIDs...) },
			"root":    func(n *yaml.Node) { ignore.Root = p.pattern(n) },
			"address": func(n *yaml.Node) { ignore.Address = p.text(n) },
			"reason":  func(n *yaml.Node) { ignore.Reason = p.text(n) },
		})
		if ignore.Rule+ignore.Root+ignore.Address == "" && len(p.faults) == faults {
			p.fail(entry, "an ignore entry needs a rule, a root or an address")
		}
		p.config.Ignore = append(p.config.Ignore, ignore)
	}
}

// mapping hands each value to the reader for its key. A key with no value keeps its default.
func (p *parser) mapping(node *yaml.Node, noun string, readers map[string]func(*yaml.Node)) {
	if isNull(node) {
		return
	}
	if node.Kind != yaml.MappingNode {
		p.fail(node, "expected lines of the form %s: value", noun)
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], resolved(pair[1])
		switch read := readers[key.Value]; {
		case read == nil:
			p.unknown(key, noun, slices.Sorted(maps.Keys(readers)))
		case seen[key.Value]:
			p.fail(key, "%s is set twice", key.Value)
		case !isNull(value):
			read(value)
		}
		seen[key.Value] = true
	}
}

func (p *parser) unknown(node *yaml.Node, noun string, known []string) {
	const mostEdits = 2
	for _, name := range known {
		if len(node.Value) < 64 && levenshtein.Distance(strings.ToLower(node.Value), name, nil) <= mostEdits {
			p.fail(node, "unknown %s %q; did you mean %s?", noun, node.Value, name)
			return
		}
	}
	p.fail(node, "unknown %s %.64q; expected one of %s", noun, node.Value, strings.Join(known, ", "))
}

func (p *parser) choice(node *yaml.Node, noun string, known ...string) string {
	if !slices.Contains(known, node.Value) {
		p.unknown(node, noun, known)
	}
	return node.Value
}

func (p *parser) text(node *yaml.Node) string {
	if node.Kind != yaml.ScalarNode {
		p.fail(node, "expected one value, not a list or mapping")
	}
	return node.Value
}

// patterns takes a lone pattern as a list of one.
func (p *parser) patterns(node *yaml.Node) []string {
	if node.Kind != yaml.SequenceNode {
		return []string{p.pattern(node)}
	}
	var patterns []string
	for _, entry := range node.Content {
		patterns = append(patterns, p.pattern(resolved(entry)))
	}
	return patterns
}

func (p *parser) pattern(node *yaml.Node) string {
	text := p.text(node)
	pattern := path.Clean(text)
	switch {
	case node.Kind != yaml.ScalarNode:
	case text == "" || !doublestar.ValidatePattern(pattern):
		p.fail(node, "%.64q is not a valid pattern", text)
	case path.IsAbs(pattern) || strings.HasPrefix(pattern+"/", "../"):
		p.fail(node, "%.64q must be relative to the repository, and inside it", text)
	}
	return pattern
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
