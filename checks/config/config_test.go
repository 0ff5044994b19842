package config_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"steadyplan/checks/config"
	"steadyplan/checks/finding"
)

func manualExample(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ := strings.Cut(rest, "```")
	return example
}

func TestTheManualsExampleHoweverItIsSaved(t *testing.T) {
	example := manualExample(t)
	want := config.Config{
		Mode: config.Block, Artifacts: []string{"tfplan*"}, Workflows: []string{".github/workflows/plan.yml"},
		Roots: []string{"envs/*"}, Modules: []string{"modules/*"}, Timeout: time.Hour,
		Rules:  map[string]finding.Severity{"data-loss": finding.Warning, "frozen-allowlist": config.Off},
		Ignore: []config.Ignore{{Rule: "data-loss", Root: "envs/dev", Address: "module.scratch.*", Reason: "rebuilt nightly"}},
	}
	for name, text := range map[string]string{
		"plain":   example,
		"Windows": "\xef\xbb\xbf" + strings.ReplaceAll(strings.TrimSpace(example), "\n", "\r\n"),
		"tabs":    strings.ReplaceAll(strings.ReplaceAll(example, "\n    ", "\n\t\t"), "\n  ", "\n\t"),
		"framed":  "---\n" + example + "---\n",
		"slashes": strings.ReplaceAll(example, "envs/dev", "./envs/dev/"),
	} {
		got, err := config.Parse([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAnEmptyFileGivesTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "---\n", "rules:\nignore:\n", "accept: {by_author: true}\n"} {
		got, err := config.Parse([]byte(text))
		if diff := cmp.Diff(config.Default(), got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

var faults = map[string]string{
	"mode: block\nroot: [a]":        `line 2: unknown key "root"; did you mean roots?`,
	"rules:\n  data_loss: warning":  `line 2: unknown rule "data_loss"; did you mean data-loss?`,
	"rules:\n  data-loss: false":    `line 2: unknown severity "false"`,
	"mode: [block]":                 `line 1: unknown mode`,
	"timeout: 60":                   "line 1: timeout must be a duration with a unit",
	"artifacts: []":                 "line 1: artifacts needs at least one pattern",
	"ignore:\n  - reason: because":  "line 2: an ignore entry needs a rule",
	"ignore:\n  - {rule: nonsense}": `line 2: unknown rule "nonsense"`,
	"ignore: {rule: data-loss}":     "line 1: ignore must be a list",
	"accept: {by_author: never}":    "line 1: by_author must be true or false",
	"accept: {author: false}":       `line 1: unknown key "author"`,
	"- mode":                        "line 1: expected lines of the form key: value",
}

func TestFaultsNameTheirLine(t *testing.T) {
	beyondTheSchema := map[string]string{
		"mode: block\nmode: report":      "line 2: mode is set twice",
		"roots: ['envs/[']":              "not a valid pattern",
		"roots: [../other]":              "inside it",
		"mode: block\n---\nmode: report": "line 2: the file must hold one YAML document",
		"mode: block\nroots: [a":         "line",
	}
	for _, table := range []map[string]string{faults, beyondTheSchema} {
		for text, want := range table {
			if _, err := config.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %s", text, err, want)
			}
		}
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../docs/steadyplan.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}
	for _, text := range []string{manualExample(t), "rules: {" + strings.Join(config.RuleIDs, ": notice, ") + ": notice}"} {
		if err := validate(text); err != nil {
			t.Error(err)
		}
	}
	for text := range faults {
		if validate(text) == nil {
			t.Errorf("the schema accepts %q", text)
		}
	}
}
