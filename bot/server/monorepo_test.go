//go:build unix

package server_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"steadyplan/internal/fakegithub"
)

// The monorepo has four files in each root and module: 1,000 in all.
const (
	roots            = 60
	modules          = 190
	modulesPerRoot   = 10
	bucketsPerModule = 10
)

type object = map[string]any

// openMonorepo opens a pull request that renames a bucket in a module that every root calls, and runs a workflow with
// a leg for each root. The plans are plain, so the review also has to work out their roots.
func openMonorepo(r *rig) *fakegithub.Pull {
	files := fakegithub.Files{}
	for module := range modules {
		maps.Copy(files, moduleFiles(module, "bucket_0"))
	}
	for root := range roots {
		maps.Copy(files, rootFiles(root))
	}
	pull := r.github.NewRepo("acme/monorepo", files).OpenPull(fakegithub.PullOptions{
		Files: fakegithub.Changes(moduleFiles(0, "bucket_0"), moduleFiles(0, "archive")),
	})
	run := pull.StartRun(fakegithub.RunOptions{})
	for root := range roots {
		run.Upload(fmt.Sprintf("tfplan-env-%02d", root), fakegithub.Files{"plan.json": rootPlan(r.t, root)})
	}
	run.Complete("success")
	return pull
}

func modulesOf(root int) []int {
	called := []int{0}
	for i := 1; i < modulesPerRoot; i++ {
		called = append(called, 1+(root*modulesPerRoot+i)%(modules-1))
	}
	return called
}

func folder(name, main, variables, outputs string) fakegithub.Files {
	versions := "terraform {\n  required_version = \">= 1.7\"\n}\n"
	return fakegithub.Files{"main.tf": main, "variables.tf": variables, "outputs.tf": outputs, "versions.tf": versions}.Under(name)
}

func moduleFiles(module int, firstLabel string) fakegithub.Files {
	var main strings.Builder
	for i := range bucketsPerModule {
		label := fmt.Sprintf("bucket_%d", i)
		if i == 0 {
			label = firstLabel
		}
		fmt.Fprintf(&main, "resource \"google_storage_bucket\" %q {\n  name     = \"${var.env}-%d-%d\"\n  location = \"EU\"\n}\n\n", label, module, i)
	}
	return folder(fmt.Sprintf("modules/service-%d", module), main.String(),
		"variable \"env\" {\n  type = string\n}\n", "output \"url\" {\n  value = google_storage_bucket.bucket_1.url\n}\n")
}

func rootFiles(root int) fakegithub.Files {
	var main strings.Builder
	for _, module := range modulesOf(root) {
		fmt.Fprintf(&main, "module \"service_%d\" {\n  source = \"../../modules/service-%[1]d\"\n  env    = var.env\n}\n\n", module)
	}
	return folder(fmt.Sprintf("envs/env-%02d", root), main.String(),
		fmt.Sprintf("variable \"env\" {\n  default = \"env-%02d\"\n}\n", root), "output \"url\" {\n  value = module.service_0.url\n}\n")
}

func rootPlan(t testing.TB, root int) string {
	env := fmt.Sprintf("env-%02d", root)
	var changes []object
	calls := object{}
	for _, module := range modulesOf(root) {
		call := fmt.Sprintf("service_%d", module)
		var configured []object
		for i := range bucketsPerModule {
			label, name := fmt.Sprintf("bucket_%d", i), fmt.Sprintf("%s-%d-%d", env, module, i)
			wanted := object{"name": name, "location": "EU", "project": "demo", "storage_class": "STANDARD", "force_destroy": false}
			stored := object{"id": name, "url": "gs://" + name, "self_link": "https://www.googleapis.com/storage/v1/b/" + name}
			maps.Copy(stored, wanted)
			if module == 0 && i == 0 {
				changes = append(changes, bucketChange(call, label, "delete", stored, nil), bucketChange(call, "archive", "create", nil, wanted))
				label = "archive"
			} else {
				changes = append(changes, bucketChange(call, label, "no-op", stored, stored))
			}
			configured = append(configured, object{
				"address": "google_storage_bucket." + label, "mode": "managed", "type": "google_storage_bucket", "name": label,
				"expressions": object{"name": object{"references": []string{"var.env"}}, "location": object{"constant_value": "EU"}},
			})
		}
		calls[call] = object{
			"source":      fmt.Sprintf("../../modules/service-%d", module),
			"expressions": object{"env": object{"references": []string{"var.env"}}},
			"module":      object{"resources": configured, "variables": object{"env": object{}}},
		}
	}
	text, err := json.Marshal(object{
		"format_version": "1.2", "terraform_version": "1.15.5", "applyable": true, "complete": true, "errored": false,
		"variables": object{"env": object{"value": env}}, "planned_values": object{}, "resource_changes": changes,
		"configuration": object{"root_module": object{"module_calls": calls, "variables": object{"env": object{"default": env}}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func bucketChange(call, label, action string, before, after object) object {
	unknown := object{}
	if action == "create" {
		unknown = object{"id": true, "url": true, "self_link": true}
	}
	return object{
		"address": "module." + call + ".google_storage_bucket." + label, "module_address": "module." + call,
		"mode": "managed", "type": "google_storage_bucket", "name": label, "provider_name": "registry.terraform.io/hashicorp/google",
		"change": object{"actions": []string{action}, "before": before, "after": after, "after_unknown": unknown},
	}
}

func TestMonorepoTakesUnderAHundredCalls(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	pull := openMonorepo(r)
	r.flush()
	r.awaitVerdict(pull, "failure")
	wantPosted(t, pull, 1, 1)
	if calls := r.github.Count(""); calls >= 100 {
		t.Errorf("the pull request's events took %d API calls", calls)
	}
}
