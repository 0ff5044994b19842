package checks_test

import (
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// layers is the table in docs/architecture.md. A package below one of these belongs to it, unless it is listed itself.
var layers = [][]string{
	{"addrs"},
	{"provider", "finding"},
	{"config", "plan"},
	{"plan/pack", "source"},
	{"graph", "edit"},
	{"match", "refactor"},
	{"upgrade"},
	{"rule"},
	{"verify"},
	{"churn", "permissions", "inputs"},
}

func layerOf(t *testing.T, dir string) (name string, layer int) {
	t.Helper()
	for name = dir; name != "."; name = path.Dir(name) {
		if layer = slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, name) }); layer >= 0 {
			return name, layer
		}
	}
	t.Fatalf("%s is in no layer", dir)
	return "", 0
}

func TestPackagesImportOnlyFromTheLayersAbove(t *testing.T) {
	for _, name := range must(doublestar.Glob(os.DirFS("."), "*/**/*.go")) {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		own, layer := layerOf(t, path.Dir(name))
		for _, spec := range must(parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)).Imports {
			imported := must(strconv.Unquote(spec.Path.Value))
			if !strings.HasPrefix(imported, "steadyplan/") {
				continue
			}
			if other, theirs := layerOf(t, strings.TrimPrefix(imported, "steadyplan/checks/")); other != own && theirs >= layer {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}
