package setup

import (
	"fmt"
	"strings"
	"testing"

	"steadyplan/deploy"
)

func TestWebURL(t *testing.T) {
	for api, want := range map[string]string{
		"":                                    "https://github.com",
		"https://api.github.com/":             "https://github.com",
		"https://api.example.ghe.com":         "https://example.ghe.com",
		"https://git.example.com:8443/api/v3": "https://git.example.com:8443",
		"https://api.example.com/api/v3/":     "https://api.example.com",
		"http://127.0.0.1:8080/api/v3":        "http://127.0.0.1:8080",

		"https://github.com":                       "",
		"git.example.com/api/v3":                   "",
		"http://git.example.com/api/v3":            "",
		"https://user:pass@git.example.com/api/v3": "",
		"https://git.example.com/api/graphql":      "",
	} {
		if got, err := (Options{APIURL: api}).webURL(); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", api, got, err, want)
		}
	}
}

func TestOptionsThatGitHubWouldRefuse(t *testing.T) {
	for complaint, options := range map[string]Options{
		"organization's login": {Organization: "example/infra"},
		"34 characters":        {Name: strings.Repeat("n", 35)},
		"must be like":         {WebhookURL: "bot.example.com/webhook"},
		"cannot reach":         {WebhookURL: "http://localhost:8080/webhook"},
	} {
		if _, err := options.manifest("https://github.com"); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%+v gives %v, want %q", options, err, complaint)
		}
	}
}

func TestALongOrganizationStillGivesAValidName(t *testing.T) {
	manifest, err := Options{Organization: strings.Repeat("o", 39)}.manifest("https://github.com")
	if err != nil || len(manifest.Name) != maxNameLength {
		t.Errorf("got %q, %v", manifest.Name, err)
	}
}

func TestShellWord(t *testing.T) {
	for text, want := range map[string]string{"/a/b.pem": "/a/b.pem", "/it's $HOME": `'/it'\''s $HOME'`, "": "''"} {
		if got := shellWord(text); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestThePageAndTheDocsExplainTheWholeManifest(t *testing.T) {
	docs, manifest := read(t, "../../docs/setup.md"), deploy.AppManifest()
	for name, level := range manifest.Permissions {
		if row := fmt.Sprintf("| `%s` | %s |", name, level); purpose(name, level) == "" || !strings.Contains(docs, row) {
			t.Errorf("%s has no purpose, or the docs lack the row %s", name, row)
		}
	}
	for _, event := range manifest.Events {
		if !strings.Contains(docs, "`"+event+"`") {
			t.Errorf("the docs lack the event %s", event)
		}
	}
}
