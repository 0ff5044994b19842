package setup

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"strings"
)

//go:embed pages.html
var pages string

func show(w http.ResponseWriter, status int, page string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "strict-origin") // these pages' addresses hold the state and the code
	w.WriteHeader(status)
	_ = template.Must(template.New("").Parse(pages)).ExecuteTemplate(w, page, data) // it fails only when the browser has gone
}

func showProblem(w http.ResponseWriter, status int, problem string) {
	show(w, status, "problem", problem)
}

// purpose says why the App asks for a permission.
func purpose(permission, level string) string {
	if permission == "contents" && level == "write" {
		return "Read the Terraform source, commit when a writer clicks Apply fixes, and resolve its own threads"
	}
	return map[string]string{
		"actions":       "See workflow runs, and download the plans that they upload",
		"checks":        "Post the steadyplan check",
		"contents":      "Read the Terraform source",
		"issues":        "Hear /recheck and /accept",
		"merge_queues":  "Check the groups of a merge queue",
		"metadata":      "Ask whether a commenter may write",
		"pull_requests": "Post its comment and its suggestions",
	}[permission]
}

func (f *flow) showStart(w http.ResponseWriter, _ *http.Request) {
	type permission struct{ Name, Level, Purpose string }
	var permissions []permission
	for _, name := range slices.Sorted(maps.Keys(f.manifest.Permissions)) {
		level := f.manifest.Permissions[name]
		permissions = append(permissions, permission{strings.ReplaceAll(name, "_", " "), level, purpose(name, level)})
	}
	manifest, _ := json.Marshal(f.manifest) // it holds only plain values
	show(w, http.StatusOK, "start", map[string]any{
		"Action":       f.webURL + settingsPath(f.Organization) + "/new?state=" + f.state,
		"Manifest":     string(manifest),
		"Name":         f.manifest.Name,
		"Hook":         f.manifest.Hook,
		"Organization": f.Organization,
		"Site":         f.webURL,
		"Dir":          f.Dir,
		"Permissions":  permissions,
	})
}

func (f *flow) showDone(w http.ResponseWriter) {
	show(w, http.StatusOK, "done", map[string]any{
		"Slug": f.outcome.app.Slug, "InstallURL": f.outcome.app.InstallURL, "Files": f.outcome.files,
	})
}

func (f *flow) printNextSteps() error {
	app, files := f.outcome.app, f.outcome.files
	steps := []string{"Start the server (docs/lambda.md has the other way):\n       set -a; . " + shellWord(files.Settings) + "; set +a\n       steadyplan serve"}
	if !f.manifest.Hook.Active {
		steps = append(steps, "Set the webhook URL to the server's public address with /webhook, and tick Active:\n       "+app.SettingsURL)
	}
	if app.OwnSecret {
		steps = append(steps, "GitHub made no webhook secret. Give it the STEADYPLAN_WEBHOOK_SECRET from the settings file:\n       "+app.SettingsURL)
	}
	steps = append(steps,
		"Install the App on your repositories:\n       "+app.InstallURL,
		"Have a workflow pack each plan and upload it as an artifact named tfplan*. deploy/workflows has ready ones.",
		"Open a pull request. Once the steadyplan check has passed there, require it in the branch's rules.")

	text := fmt.Sprintf("Registered %s (App ID %d). These two files are secret; keep them out of git:\n\n  %s\n  %s\n\nNext:\n\n",
		app.Slug, app.ID, files.Key, files.Settings)
	for i, step := range steps {
		text += fmt.Sprintf("  %d. %s\n", i+1, step)
	}
	_, err := fmt.Fprint(f.Out, text)
	return err
}
