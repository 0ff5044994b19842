package gate

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"steadyplan/checks/source"
)

// tree is a repository whose links are given apart from its files.
type tree struct {
	fstest.MapFS
	links map[string]string
}

func (t tree) Files() []string          { return slices.Sorted(maps.Keys(t.MapFS)) }
func (t tree) Links() map[string]string { return t.links }

func (t tree) Resolve(name string) (string, error) {
	for link, target := range t.links {
		if within(name, link) {
			return target + name[len(link):], nil
		}
	}
	return name, nil
}

func TestNeeds(t *testing.T) {
	repo := tree{fstest.MapFS{}, map[string]string{"envs/dev/providers.tf": "shared/providers.tf", "envs/dev/lib": "modules"}}
	for name, content := range map[string]string{
		"envs/prod/main.tf": `
			module "net" {
			  source = "../../modules/net"
			  rules  = "${path.root}/rules.yaml"
			}
			module "old" { source = "../../modules/deleted" }
			module "vendored" { source = "../../vendor/lib/x" }`,
		"envs/prod/vars/eu.tfvars": "",
		"envs/dev/main.tofu":       `module "dns" { source = "./lib/dns" }`,
		"envs/dev/providers.tf":    "",
		"shared/providers.tf":      "",
		"modules/net/main.tf":      `locals { rules = file(var.rules) }`,
		"modules/dns/main.tf.json": "{}",
		"examples/basic/main.tf":   "",
		"vars/loose.tfvars":        "",
		"live/root.hcl":            `locals { region = yamldecode(file(find_in_parent_folders("region.yaml"))) }`,
		"live/eu/terragrunt.hcl": `
			terraform { source = "../../modules//db" }
			include "db" { path = "${get_repo_root()}/common/db.hcl" }`,
		"live/us/terragrunt.hcl":         "",
		"live/us/region.yaml":            "",
		"common/db.hcl":                  `inputs = yamldecode(file("${get_repo_root()}/data/sizes.yaml"))`,
		"modules/db/main.tf":             "",
		"images/web.pkr.hcl":             "",
		"app/.terraform/modules/main.tf": "",
	} {
		repo.MapFS[name] = &fstest.MapFile{Data: []byte(content)}
	}
	for changed, want := range map[string][2]string{
		"envs/prod/main.tf":              {"envs/prod", "envs/prod"},
		"envs/prod/.terraform.lock.hcl":  {"envs/prod", "envs/prod"},
		"envs/prod/vars/eu.tfvars":       {"envs/prod", "envs/prod"},
		"envs/prod/rules.yaml":           {"envs/prod/rules.yaml", "envs/prod"},
		"modules/net/main.tf":            {"modules/net", "envs/prod"},
		"modules/dns/main.tf.json":       {"modules/dns", "envs/dev"},
		"modules/deleted/main.tf":        {"modules/deleted", "envs/prod"},
		"vendor/lib":                     {"vendor/lib", "envs/prod"},
		"shared/providers.tf":            {"envs/dev", "envs/dev"},
		"examples/basic/main.tf":         {"examples/basic", ""},
		"vars/loose.tfvars":              {"vars/loose.tfvars", "vars/loose.tfvars"},
		"live/eu/terragrunt.hcl":         {"live/eu", "live/eu"},
		"live/root.hcl":                  {"live/root.hcl", "live/eu live/us"},
		"modules/db/main.tf":             {"modules/db", "live/eu"},
		"common/db.hcl":                  {"common/db.hcl", "live/eu"},
		"data/sizes.yaml":                {"data/sizes.yaml", "live/eu"},
		"live/us/region.yaml":            {"live/us/region.yaml", "live/us"},
		"envs/deleted/main.tf":           {},
		"envs/deleted/terraform.tfvars":  {},
		"envs/prod/README.md":            {},
		"envs/prod/.tflint.hcl":          {},
		"images/web.pkr.hcl":             {},
		"app/.terraform/modules/main.tf": {},
	} {
		for i, roots := range [][]string{nil, {"envs/*", "live/*"}} {
			var paths []string
			for _, need := range NewLayout(repo, source.NewRepo(repo)).ScopeOf([]string{changed}, roots).Needs {
				paths = append(paths, need.Path)
			}
			if got := strings.Join(paths, " "); got != want[i] {
				t.Errorf("%s with roots %v needs %q, want %q", changed, roots, got, want[i])
			}
		}
	}
}
