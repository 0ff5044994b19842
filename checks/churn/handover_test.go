package churn_test

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
)

// moving opens a case of the group moves, with no plan yet.
func moving(t *testing.T, name string) *change {
	t.Helper()
	c := &change{t: t, dir: path.Join("../../testdata/cases/moves", name)}
	c.head, c.base = c.load("head"), c.load("base")
	return c
}

// planned adds the case's own plan, or that of the peer with the root's name, with replacements made in its JSON.
func (c *change) planned(root string, replacements ...string) *plan.Plan {
	own := c.dir
	defer func() { c.dir = own }()
	if _, err := os.Stat(path.Join(own, "peers", root, "plan.json")); err == nil {
		c.dir = path.Join(own, "peers", root)
	}
	return c.addPlan(root, strings.NewReplacer(replacements...))
}

// outcome lists the severity and rule of each finding that is no notice, with + for a fix.
func (c *change) outcome() string {
	var parts []string
	for _, f := range checks.Run(checks.Request{Plans: c.plans, Head: c.head, Base: c.base}).Findings {
		if f.Severity != finding.Notice {
			parts = append(parts, string(f.Severity)+" "+f.Rule+map[bool]string{true: "+"}[f.Fix != nil])
		}
	}
	return strings.Join(parts, ", ")
}

func (c *change) want(outcome string) {
	c.t.Helper()
	if got := c.outcome(); got != outcome {
		c.t.Errorf("got %q, want %q", got, outcome)
	}
}

func TestImportIsWithheldWhereItCouldBeWrong(t *testing.T) {
	for reason, prepare := range map[string]func(*change){
		"needs Terraform 1.7": func(c *change) { c.planned(".").Version = "1.6.6" },
		"needs Terraform 1.5": func(c *change) { c.planned(".").Version = "1.4.0" },
		"also apply with dev.tfvars": func(c *change) {
			c.planned(".")
			c.write("variables.tf", `variable "cluster" { default = "prod" }`)
			c.write("dev.tfvars", `cluster = "dev"`)
		},
		"depends on the workspace": func(c *change) {
			c.planned(".")
			c.write("locals.tf", "locals { stage = terraform.workspace }")
		},
		"other configurations call this one": func(c *change) {
			c.planned(".")
			c.write("caller/main.tf", `module "a" { source = "../" }`)
			c.plans = append(c.plans, &plan.Plan{Root: "caller"})
		},
		"id is not the object's in all of them": func(c *change) {
			c.planned(".").Label = "a"
			c.planned(".", `"name":"payments"`, `"name":"other"`).Label = "b"
		},
		"would show a secret": func(c *change) {
			c.planned(".", `"before_sensitive":{"metadata":[{`, `"before_sensitive":{"metadata":[{"name":true,`)
		},
		stale: func(c *change) {
			c.planned(".")
			c.replace("main.tf", `_v1" "payments"`, `_v1" "other"`)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			c := moving(t, "retype")
			prepare(c)
			c.wantNoFix(reason)
		})
	}
}

func TestWorkspacesShareTheirBlocks(t *testing.T) {
	c := moving(t, "retype")
	c.planned(".").Label = "a"
	c.planned(".").Label = "b"
	if text := c.fixed()["main.tf"]; strings.Count(text, "import {") != 1 || strings.Count(text, "removed {") != 1 {
		t.Error(text)
	}
}

func TestImportIDIsQuoted(t *testing.T) {
	c := moving(t, "aws-types-renamed")
	c.planned(".", `"example-site"`, `"a${b}\"c"`)
	c.wantFixed("main.tf", `id = "a$${b}\"c/index.html"`)
}

func TestTerraformDataMovesOnlyWhereThatHelps(t *testing.T) {
	for name, test := range map[string]struct {
		prepare func(*change)
		want    string
	}{
		"as recorded": {func(c *change) { c.planned(".") }, "error missing-move+"},
		"before 1.9":  {func(c *change) { c.planned(".").Version = "1.8.5" }, "error missing-move"},
		"a number": {func(c *change) {
			c.planned(".", `"triggers_replace":{"revision":"7"}`, `"triggers_replace":{"revision":7}`)
		}, ""},
		"a map": {func(c *change) {
			c.planned(".")
			c.replace("main.tf", "{\n    revision = \"7\"\n  }", `tomap({ revision = "7" })`)
		}, ""},
		"another task": {func(c *change) {
			c.planned(".", "terraform_data.seed", "terraform_data.warm")
			c.replace("main.tf", `"seed"`, `"warm"`)
			c.replace("main.tf", "loading the sample rows", "warming the cache")
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := moving(t, "null-to-terraform-data")
			test.prepare(c)
			c.want(test.want)
		})
	}
}

func TestSplitGoesByWhereTheRootsLead(t *testing.T) {
	const region, lost = `region = "us-east-1"`, "error data-loss"
	for setting, want := range map[string]string{
		region:                 "error missing-move+",
		`region = "eu-west-1"`: lost,
		region + "\nassume_role { role_arn = \"arn:aws:iam::123456789012:role/a\" }": "error missing-move+",
		region + "\nassume_role { role_arn = \"arn:aws:iam::210987654321:role/a\" }": lost,
		region + "\nallowed_account_ids = [\"210987654321\"]":                        lost,
		region + "\nprofile = \"other\"":                                             lost + strings.Repeat(", warning missing-move", 4),
	} {
		t.Run(setting, func(t *testing.T) {
			c := moving(t, "module-call-to-new-root")
			c.planned("app")
			c.planned("network", "us-east-1", strings.Split(setting, `"`)[1])
			c.replace("network/main.tf", region, setting)
			c.want(want)
		})
	}
}

func TestTwoTakersLeaveTheObjectInDoubt(t *testing.T) {
	c := moving(t, "split-root")
	c.planned("app")
	c.planned("messaging")
	c.planned("messaging").Root = "copy"
	c.head["copy/main.tf"] = c.head["messaging/main.tf"]
	c.want("error data-loss, warning missing-move, warning missing-move")
}

func TestPackedSplitWithSensitiveNamesWarns(t *testing.T) {
	c := moving(t, "split-root")
	c.base = nil
	for root, marks := range map[string]string{"app": `"before_sensitive":{`, "messaging": `"after_sensitive":{`} {
		c.planned(root, marks+"}", marks+`"name":true}`, marks, marks+`"name":true,`)
	}
	for i, plain := range c.plans {
		var file bytes.Buffer
		if err := plan.WritePacked(&file, pack.Redact(plain).Plan); err != nil {
			t.Fatal(err)
		}
		packed, err := plan.Read(&file, plain.Root)
		if err != nil {
			t.Fatal(err)
		}
		c.plans[i] = packed[0]
	}
	c.want("error data-loss, warning missing-move, warning missing-move")
}

func TestASecretIDIsImportedByCommand(t *testing.T) {
	c := moving(t, "retype")
	c.planned(".", `"before_sensitive":{"metadata":[{`, `"before_sensitive":{"metadata":[{"name":true,`)
	if advice := c.findings()[0].Advice.String(); !strings.Contains(advice, "with the import command") {
		t.Errorf("got %q", advice)
	}
}

func TestEachRootNeedsOnlyTheVersionForItsHalf(t *testing.T) {
	c := moving(t, "split-root")
	c.planned("app")
	c.planned("messaging").Version = "1.5.7"
	c.wantFixed("messaging/main.tf", `id = "projects/demo/topics/orders"`)
	if f := c.findings(); len(f) != 1 || !slices.Equal(f[0].Roots, []string{"app", "messaging"}) {
		t.Errorf("got %+v", f)
	}
}

func TestChildIsNotImportedWithoutItsParent(t *testing.T) {
	c := moving(t, "module-call-to-new-root")
	c.planned("app", `"before_sensitive":{}`, `"before_sensitive":{"hex":true}`)
	c.planned("network")
	c.want("error missing-move+, error missing-move")
	for _, f := range c.findings() {
		if bucket := slices.Contains(f.Addresses, "module.network.aws_s3_bucket.logs"); bucket == (f.Fix != nil) {
			t.Errorf("the bucket is named after a secret suffix: %s", f.Message())
		}
	}
}

func TestImportInARootWithoutAPlan(t *testing.T) {
	const id = "projects/demo/global/addresses/ingress"
	for name, test := range map[string]struct{ id, project, want string }{
		"another project's id":    {strings.Replace(id, "demo", "other", 1), "demo", ""},
		"a name":                  {"ingress", "demo", "error missing-move+"},
		"a name, another project": {"ingress", "other", ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := moving(t, "state-split")
			c.planned("app")
			c.replace("network/main.tf", id, test.id)
			c.replace("network/versions.tf", "demo", test.project)
			c.want(test.want)
		})
	}
}

func TestUnitGetsBlocksOfItsOwn(t *testing.T) {
	c := moving(t, "retype")
	c.head = fstest.MapFS{"module/main.tf": c.head["main.tf"], "module/imports.tf": c.head["versions.tf"]}
	c.base = nil
	c.write("live/terragrunt.hcl", `terraform { source = "../module" }`)
	c.planned("live")
	c.wantFixed("live/imports_unit.tf", "import {")
	c.wantFixed("live/removed.tf", "removed {")
}

func TestStateLost(t *testing.T) {
	const blocks, warns = "error state-lost", "warning state-lost"
	s3 := func(settings string) string { return "terraform {\n backend \"s3\" {\n" + settings + "\n}\n}\n" }
	json := func(key string) string { return `{"terraform": {"backend": {"s3": {"key": "` + key + `"}}}}` }
	for name, test := range map[string]struct{ former, file, was, is, want string }{
		"another key":              {"app", "backend.tf", s3(`key = "a"`), s3(`key = "b"`), blocks},
		"another key in JSON":      {"app", "backend.tf.json", json("a"), json("b"), blocks},
		"another backend":          {"app", "backend.tf", "", s3(`key = "b"`), blocks},
		"another key in a file":    {"app", "prod.tfbackend", `key = "a"`, `key = "b"`, blocks},
		"only locking":             {"app", "backend.tf", s3(`key = "a"`), s3("key = \"a\"\nuse_lockfile = true"), warns},
		"the default, spelled out": {"app", "backend.tf", "", "terraform {\n backend \"local\" {}\n}\n", warns},
		"a local state's folder":   {"old", "backend.tf", "", "", blocks},
		"the folder and the key":   {"old", "backend.tf", s3(`key = "old"`), s3(`key = "app"`), blocks},
		"the folder, not the key":  {"old", "backend.tf", s3(""), s3(""), warns},
		"another project":          {"old", "provider.tf", `provider "google" { project = "a" }`, `provider "google" { project = "b" }`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := moving(t, "backend-path-changed")
			c.planned("app")
			c.base = fstest.MapFS{test.former + "/main.tf": c.base["main.tf"], test.former + "/" + test.file: {Data: []byte(test.was)}}
			c.head = fstest.MapFS{"app/main.tf": c.head["main.tf"], "app/" + test.file: {Data: []byte(test.is)}}
			c.want(test.want)
		})
	}
}

func TestNewRootHasLostNothing(t *testing.T) {
	for name, prepare := range map[string]func(*change){
		"a copy":     func(c *change) { c.head["live/topic/terragrunt.hcl"] = c.base["live/topic/terragrunt.hcl"] },
		"other name": func(c *change) { c.replace("live/orders/terragrunt.hcl", `"orders"`, `"invoices"`) },
		"no objects before": func(c *change) {
			c.base["modules/topic/main.tf"] = &fstest.MapFile{Data: []byte(`variable "name" { type = string }`)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := moving(t, "unit-folder-renamed")
			c.planned("live/orders")
			prepare(c)
			c.want("")
		})
	}
}
