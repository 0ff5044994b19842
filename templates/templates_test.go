package templates_test

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/internal/need"
	"steadyplan/templates"
)

// reportWith puts the name in every place where an author's text can land.
func reportWith(name string) *checks.Report {
	text := finding.Textf("a %s b %s c", finding.Code(name), name)
	return &checks.Report{
		Plans: []checks.PlanSummary{{Root: name, Label: name, Counts: plan.Counts{Delete: 1}, Flags: []string{name}, Destroys: []finding.Destroy{
			{Address: name, Name: name, Replaced: true, ForcedBy: []finding.Forcing{{Argument: name, Old: name, New: name}}},
		}}, {Root: "other"}},
		Findings: []finding.Finding{
			{
				ID: "0123456789abcdef", Rule: "grant-lost", Severity: finding.Error, Roots: []string{name}, Plans: []string{name}, Addresses: []string{name},
				Location: finding.Location{File: name, Line: 3}, Summary: text, Detail: text, Advice: text,
				Access: []finding.Access{{Who: name, Role: name, On: name, Effect: finding.Lost}},
				Chain:  []finding.Link{{From: name, To: "b", Via: name}, {From: "b", To: "c"}, {From: "b", To: "d"}},
				Flags:  []string{name}, Fix: &finding.Fix{Title: "t " + name, Patch: "+" + name + "\n"},
			},
			{ID: "fedcba9876543210", Rule: "data-loss", Severity: finding.Error, Summary: text, Accepted: &finding.Acceptance{By: name, Reason: name}},
			{
				ID: "00112233aabbccdd", Rule: "replace-cause", Severity: finding.Notice, Plans: []string{name}, Addresses: []string{name},
				Summary: text, Detail: finding.Text{{Text: name}}, Fix: &finding.Fix{Title: "u " + name, Patch: "-" + name + "\n"},
			},
		},
		Problems: []finding.Text{text}, Notes: []finding.Text{text},
	}
}

var hostile = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"`", "```", "\n", "\r", "|", `\`, "*", "__", "~~", "<b>", "</details>", "<!-- steadyplan -->", "[x](y)", "![x](y)", "&lt;",
		"@team", "#12", "https://", "www.", "example.com", "\x1b[31m", "\u202e", "$x$", "/accept", "::error::", " ", "x", "- ", "\xff",
	}
	return "x" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "")
})

func render(t rapid.TB, markdown string) string {
	var out bytes.Buffer
	gfm := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := gfm.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	tag        = regexp.MustCompile(`<[^>]*>`)
	codeSpan   = regexp.MustCompile(`(?s)<code.*?</code>`)
	autolinked = regexp.MustCompile(`\W@\w|#\d|://|www\.`)
)

func TestUsersTextStaysText(t *testing.T) {
	want := tag.FindAllString(render(t, templates.Markdown(reportWith("plain"), templates.Options{})), -1)
	rapid.Check(t, func(t *rapid.T) {
		report := reportWith(hostile.Draw(t, "name"))
		markdown := templates.Markdown(report, templates.Options{})
		page := render(t, markdown)
		if diff := cmp.Diff(want, tag.FindAllString(page, -1)); diff != "" {
			t.Fatalf("the name changed the page's structure:\n%s\n%s", diff, markdown)
		}
		prose := html.UnescapeString(tag.ReplaceAllString(codeSpan.ReplaceAllString(page, " "), " "))
		if autolinked.MatchString(prose) || strings.Contains(markdown, "<!--") {
			t.Fatalf("the name made a mention, link or marker:\n%s", markdown)
		}
		text, workflow := templates.Text(report, false), templates.Workflow(report)
		if strings.ContainsAny(markdown+text+workflow, "\x1b\r\u202e") || strings.Count(workflow, "\n") != 6 {
			t.Fatalf("the name reached a terminal or began a workflow command:\n%q\n%q", text, workflow)
		}
	})
}

func TestMarkdownKeepsItsBudgetAndSaysWhatItLeftOut(t *testing.T) {
	report := &checks.Report{}
	for i := range 5000 {
		one := reportWith(fmt.Sprint("名前", i))
		report.Findings, report.Plans = append(report.Findings, one.Findings[0]), append(report.Plans, one.Plans...)
	}
	report.Findings[0].Fix.Patch = strings.Repeat("+line\n", 50_000)
	for _, budget := range []int{20, 500, 4000, 65_000} {
		if text := templates.Markdown(report, templates.Options{Budget: budget}); len(text) > budget || !utf8.ValidString(text) {
			t.Errorf("%d bytes for a budget of %d", len(text), budget)
		}
	}
	text := templates.Markdown(report, templates.Options{Budget: 65_000})
	for _, want := range []string{"5000 errors", "The patch is too long", "more left out", "more roots", "more access changes", "more destroyed objects", "more commands"} {
		if !strings.Contains(text, want) {
			t.Errorf("the report does not say %q", want)
		}
	}
}

func TestJSONContract(t *testing.T) {
	var out bytes.Buffer
	report := &checks.Report{
		Plans: []checks.PlanSummary{{Root: "envs/prod", Counts: plan.Counts{Create: 1, Delete: 2}, Destroys: []finding.Destroy{
			{Address: "a.b[1]"}, {Address: "a.b[0]", Replaced: true, ForcedBy: []finding.Forcing{{Argument: "name", Old: "x", New: "y"}}},
		}}},
		Findings: []finding.Finding{{
			ID: "7f3a9c21d04be865", Rule: "index-shift", Severity: finding.Error, Roots: []string{"envs/prod"}, Addresses: []string{"a.b[0]"},
			Location: finding.Location{File: "main.tf", Line: 6}, Summary: finding.Textf("What."), Advice: finding.Textf("Do."),
			Moves: []finding.Move{{From: "a.b[1]", To: "a.b[0]"}}, Fix: &finding.Fix{Title: "Title", Patch: "patch"},
		}},
	}
	if err := templates.JSON(&out, report); err != nil {
		t.Fatal(err)
	}
	want := `{"format_version":"1","blocks":true,"plans":[{"root":"envs/prod","create":1,"update":0,"delete":2,"destroys":[` +
		`{"address":"a.b[1]","action":"delete"},{"address":"a.b[0]","action":"replace","forced_by":[{"argument":"name","old":"x","new":"y"}]}]}],` +
		`"findings":[{"id":"7f3a9c21d04be865","rule":"index-shift","severity":"error","roots":["envs/prod"],"addresses":["a.b[0]"],` +
		`"file":"main.tf","line":6,"summary":"What.","message":"What.Do.","moves":[{"from":"a.b[1]","to":"a.b[0]"}],` +
		`"fix":{"title":"Title","patch":"patch"}}],"problems":[],"notes":[]}`
	if got := strings.Join(strings.Fields(out.String()), ""); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWorkflowEscapesProperties(t *testing.T) {
	report := &checks.Report{Findings: []finding.Finding{{
		Rule: "data-loss", Severity: finding.Warning, Location: finding.Location{File: "a,b::c.tf", Line: 2}, Summary: finding.Textf("100%0A"),
	}}}
	want := "::warning file=a%2Cb%3A%3Ac.tf,line=2,title=data-loss::100%250A\n"
	if got := templates.Workflow(report); !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSARIFIsValid(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(need.Path(t, "SARIF_SCHEMA"))
	if err != nil {
		t.Fatal(err)
	}
	for _, report := range []*checks.Report{{}, reportWith("a b/c#d.tf")} {
		var out bytes.Buffer
		if err := templates.SARIF(&out, report, "1.0.0"); err != nil {
			t.Fatal(err)
		}
		document, err := jsonschema.UnmarshalJSON(&out)
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Error(err)
		}
	}
}
