package bot_test

import (
	"maps"
	"strings"
	"testing"

	"steadyplan/internal/fakegithub"
)

const callsLogin = "module \"admin\" {\n  source = \"./modules/login\"\n}\n"

func moduleRepo(w *world, settings string, more files) *fakegithub.Repo {
	all := files{
		".github/steadyplan.yml": settings,
		"main.tf":                callsLogin,
		"modules/login/main.tf":  "resource \"random_password\" \"this\" {\n  length = 16\n}\n",
		"modules/extra/main.tf":  "locals {}\n",
		"examples/basic/main.tf": "module \"example\" {\n  source = \"../..\"\n}\n",
	}
	maps.Copy(all, more)
	return w.NewRepo("example/terraform-login", all)
}

var gainsCount = files{"main.tf": strings.Replace(callsLogin, "}", "  count  = 1\n}", 1)}

func TestModuleIsReviewedAtOnceAndMendedByTheButton(t *testing.T) {
	w := newWorld(t)
	pull := moduleRepo(w, `modules: ["."]`, nil).OpenPull(fakegithub.PullOptions{Files: gainsCount})
	w.expect(pull, "success", "1 warning in 1 changed module", "breaking-upgrade", "**major**")
	w.count("comments", len(pull.AppComments()), 1)
	w.contains(pull.AppComments()[0].Body, "**major**", "from = module.admin")
	w.count("line comments", len(pull.ReviewComments()), 1)
	w.contains(pull.ReviewComments()[0].Body, "```suggestion", "to   = module.admin[0]")

	pull.Check().Click(fakegithub.Maintainer, "apply-fixes")
	w.expect(pull, "success", "No findings in 1 changed module", "**patch**")
}

func TestWhatNeedsNoPlanBesideAPublishedModule(t *testing.T) {
	root := files{"live/main.tf": "module \"m\" {\n  source = \"../modules/login\"\n}\n"}
	for name, c := range map[string]struct {
		settings     string
		more, change files
		state, says  string
	}{
		"an example":             {`modules: ["."]`, nil, files{"examples/basic/more.tf": "locals {}", "examples/basic/big.tfvars": "a = 1"}, "success", "No plan is needed"},
		"an inner module":        {`modules: ["."]`, nil, files{"modules/login/more.tf": `output "a" { value = 1 }`}, "success", "**minor**"},
		"a module beside it":     {`modules: ["."]`, nil, files{"modules/extra/more.tf": "locals {}"}, "success", "**patch**"},
		"one that doesn't parse": {`modules: ["."]`, nil, files{"more.tf": "resource {{"}, "failure", "does not parse"},
		"no such key":            {"mode: block", nil, gainsCount, "in_progress", "Waiting"},
		"a root":                 {`modules: ["."]`, root, files{"live/more.tf": "locals {}"}, "in_progress", "`live`"},
		"what a root calls":      {`modules: ["."]`, root, files{"modules/login/more.tf": "locals {}"}, "in_progress", "`modules/login`"},
		"an example among roots": {"modules: [\".\"]\nroots: [examples/*]", nil, gainsCount, "in_progress", "`examples/basic`"},
		"an example with state":  {`modules: ["**"]`, nil, files{"examples/basic/state.tf": "terraform {\n  backend \"gcs\" {}\n}\n"}, "in_progress", "`examples/basic`"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := moduleRepo(w, c.settings, c.more).OpenPull(fakegithub.PullOptions{Files: c.change})
			w.expect(pull, c.state, c.says)
			if c.state == "success" {
				w.count("comments", len(pull.AppComments()), 0)
			}
		})
	}
}
