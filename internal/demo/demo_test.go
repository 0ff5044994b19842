package demo

import (
	"context"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

func TestTheEmbeddedCasesAreTheRecordedOnes(t *testing.T) {
	for _, scene := range scenes {
		folder, _ := fs.Sub(cases, "cases/"+scene.recording)
		embedded, err := fakegithub.ReadCase(folder)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(bottest.Case(t, scene.recording), embedded); diff != "" {
			t.Errorf("copy testdata/cases/%s here again:\n%s", scene.recording, diff)
		}
	}
}

func draw(t *testing.T, pulls []Pull) (text, page string) {
	t.Helper()
	var plain, drawn strings.Builder
	if err := WriteText(&plain, pulls, false); err != nil {
		t.Fatal(err)
	}
	if err := WriteHTML(&drawn, pulls); err != nil {
		t.Fatal(err)
	}
	return plain.String(), drawn.String()
}

func expect(t *testing.T, output string, present bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(output, part) != present {
			t.Errorf("%q should be present: %t, in\n%s", part, present, output)
		}
	}
}

func TestItShowsWhatTheServerPosted(t *testing.T) {
	t.Parallel()
	pulls, err := run(t.Context(), bottest.GitHub(t), scenes)
	if err != nil {
		t.Fatal(err)
	}
	text, page := draw(t, pulls)
	for _, output := range []string{text, page} {
		expect(t, output, true, "missing-move", "index-shift", "grant-lost", "moved {", "for_each", "roles/iap.tunnelResourceAccessor")
		expect(t, output, false, "```", "127.0.0.1", "\x1b")
	}
	expect(t, text, false, "<sub>", "<!--", "**")
	expect(t, page, true, "Demo drawing", "Suggested change", "<table>")
	expect(t, page, false, "<script", "src=", `href="http`, "ZgotmplZ")
}

func TestItFailsUnlessAllWasPosted(t *testing.T) {
	t.Parallel()
	for op, complaint := range map[string]string{
		"checks/create":         "no failing check",
		"issues/create-comment": "example/registry",
		"pulls/create-review":   "no inline suggestion",
	} {
		github := bottest.GitHub(t)
		github.Inject(fakegithub.Fault{Op: op, Status: http.StatusUnprocessableEntity, Times: fakegithub.Always})
		if _, err := run(t.Context(), github, scenes[:1]); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("with %s refused: %v", op, err)
		}
	}
}

func TestAnInterruptEndsIt(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, err := Run(ctx); err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("got %v", err)
	}
}

func TestMarkdownIsDrawnAsGitHubWould(t *testing.T) {
	text, page := draw(t, []Pull{{
		Title: "<b>title</b>",
		Comments: []fakegithub.Comment{{Body: "<!-- marker -->\na\\_b &lt;i&gt; [`c\\d`](http://127.0.0.1/gone)\n\n" +
			"| Who | Role |\n|---|---|\n| `someone` | viewer |\n\n" +
			"```mermaid\nflowchart LR\n  n0[\"a#91;0#93;\"] -->|\"name\"| n1[\"b\"]\n  n1 --> n2[\"c\"]\n```\n"}},
		Inline: []fakegithub.ReviewComment{{
			Path: "main.tf", StartLine: 2, Line: 3, Body: "```suggestion\nkept\nnew <a>\n```",
			Hunk: fakegithub.Hunk{{Old: 1, New: 1, Text: "above\n"}, {Old: 2, New: 2, Text: "kept\n"}, {Old: 3, Text: "gone\n"}, {New: 3, Text: "old\n"}},
		}},
	}})
	expect(t, text, true,
		"  a_b <i> c\\d\n",
		"  Who      Role\n  someone  viewer\n",
		"    a[0]\n      ↓ name\n    b\n      ↓\n    c\n",
		"main.tf, lines 2 to 3\n     kept\n    -old\n    +new <a>\n")
	expect(t, page, true, "&lt;b&gt;title", "a_b &lt;i&gt; <a><code>c\\d</code></a>", "<code>a[0]</code>", "new &lt;a&gt;")
}
