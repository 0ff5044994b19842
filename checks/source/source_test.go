package source_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

func repoOf(files map[string]string) *source.Repo {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return source.NewRepo(fsys)
}

func parse(t *testing.T, text string) hclsyntax.Expression {
	t.Helper()
	expr, problems := hclsyntax.ParseExpression([]byte(text), "test", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	return expr
}

func show(t *testing.T, scope *source.Scope, text string) string {
	t.Helper()
	value, sensitive := source.Unmark(scope.Eval(parse(t, text), source.Instance{}))
	if sensitive {
		return "sensitive"
	}
	if !value.IsWhollyKnown() {
		return "unknown"
	}
	data, err := json.Marshal(ctyjson.SimpleJSONValue{Value: value})
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var shop = map[string]string{
	"envs/prod/main.tf": `
variable "names" { type = list(string) }
variable "token" {
  default   = "t"
  sensitive = true
}
locals {
  upper   = [for name in var.names : upper(name)]
  records = yamldecode(file("${path.module}/records.yaml"))
  loop    = local.loop
}
resource "vm" "this" { for_each = toset(var.names) }
module "app" {
  source   = "../../modules/app"
  for_each = vm.this
  settings = { host = each.value.name }
}`,
	"envs/prod/terraform.tfvars":   `names = ["x"]`,
	"envs/prod/z.auto.tfvars.json": "\xef\xbb\xbf{\n\"names\": [\"a\", \"b\"]}",
	"envs/prod/records.yaml":       "- name: www\n",
	"modules/app/main.tf.json": `{
  "variable": {"settings": {"type": "object({host = string, port = optional(number, 80)})"}},
  "output": {"url": {"value": "${var.settings.host}:${var.settings.port}"}},
  "resource": {"disk": {
    "data": {"count": 2}}}}`,
}

func vmChange(key string) *plan.Change {
	return &plan.Change{
		Address: addrs.Address{Type: "vm", Name: "this", Key: addrs.NameKey(key)},
		Actions: tfjson.Actions{tfjson.ActionCreate},
		After:   plan.NewValue(map[string]any{"name": "vm-" + key}, map[string]any{"id": true}, nil),
	}
}

func shopRoot() *source.Root {
	return repoOf(shop).Root("envs/prod", &plan.Plan{Changes: []*plan.Change{vmChange("a"), vmChange("b")}})
}

func TestEval(t *testing.T) {
	for text, want := range map[string]string{
		`local.upper`:                             `["A","B"]`,
		`local.records[0].name`:                   `"www"`,
		`module.app["b"].url`:                     `"vm-b:80"`,
		`vm.this["a"].id`:                         "unknown",
		`length(vm.this)`:                         "2",
		`local.loop`:                              "unknown",
		`"x${var.token}"`:                         "sensitive",
		`timestamp()`:                             "unknown",
		`try(uuid(), "fallback")`:                 "unknown",
		`try(local.upper[9], "fallback")`:         `"fallback"`,
		`file("../../../../etc/hostname")`:        "unknown",
		`lookup({a = 1}, "b", null)`:              "null",
		`coalesce("", "b")`:                       `"b"`,
		`index(var.names, "b")`:                   "1",
		`one([])`:                                 "null",
		`[alltrue([]), anytrue([false, true])]`:   "[true,true]",
		`transpose({a = ["x"], b = ["x"]})`:       `{"x":["a","b"]}`,
		`replace("a1b2", "/[0-9]/", "-")`:         `"a-b-"`,
		`format("%s-%02d", "a", 3)`:               `"a-03"`,
		`cidrsubnet("10.64.0.0/16", 8, 3)`:        `"10.64.3.0/24"`,
		`cidrhost("10.0.0.0/24", -2)`:             `"10.0.0.254"`,
		`setproduct(["r"], var.names)[*][1]`:      `["a","b"]`,
		`{ for i, n in var.names : n => i }["b"]`: "1",
	} {
		if got := show(t, shopRoot().Top, text); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestOriginsNameTheInstance(t *testing.T) {
	value := shopRoot().Traced().Top.Eval(parse(t, `module.app["b"].url`), source.Instance{})
	want := []source.Origin{{Address: `vm.this["b"]`, Attribute: "name"}}
	if diff := cmp.Diff(want, source.Origins(value)); diff != "" {
		t.Error(diff)
	}
}

func TestFollow(t *testing.T) {
	var got []string
	for _, step := range shopRoot().Top.Follow(parse(t, `[local.upper, local.records, module.app["a"].url]`)) {
		got = append(got, fmt.Sprintf("%s %s:%d", step.Name, step.Range.Filename, step.Range.Start.Line))
	}
	want := []string{
		"upper envs/prod/main.tf:8", "records envs/prod/main.tf:9", "url modules/app/main.tf.json:3",
		"names envs/prod/z.auto.tfvars.json:2", "envs/prod/records.yaml envs/prod/records.yaml:1",
		"settings envs/prod/main.tf:16", "vm.this envs/prod/main.tf:12",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnAddressHasAFileAndLine(t *testing.T) {
	address := addrs.Address{Module: addrs.ModulePath{{Name: "app", Key: addrs.NameKey("a")}}, Type: "disk", Name: "data"}
	if block := shopRoot().Block(address); block.File.Path != "modules/app/main.tf.json" || block.Range.Start.Line != 5 {
		t.Errorf("found at %v", block.Range)
	}
	address.Name = "gone"
	if block := shopRoot().Nearest(address); block.Name() != "app" {
		t.Errorf("a removed block points at %s, want the module call", block.Name())
	}
}

func TestAgrees(t *testing.T) {
	if root := shopRoot(); !root.Agrees(vmChange("a")) || root.Agrees(vmChange("c")) {
		t.Error("want agreement on the declared key alone")
	}
}

func TestTofuFilesShadowOnlyForOpenTofu(t *testing.T) {
	repo := repoOf(map[string]string{"main.tf": `locals { tool = "terraform" }`, "main.tofu": `locals { tool = "tofu" }`})
	for openTofu, want := range map[bool]string{false: `"terraform"`, true: `"tofu"`} {
		if got := show(t, repo.Root(".", &plan.Plan{OpenTofu: openTofu}).Top, "local.tool"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func doubling(first, step string) string {
	text := "locals {\nv0 = " + first + "\n"
	for i := range 60 {
		text += fmt.Sprintf("v%d = %s\n", i+1, strings.ReplaceAll(step, "PREVIOUS", fmt.Sprintf("local.v%d", i)))
	}
	return text + "x = local.v60\n}"
}

func TestLimits(t *testing.T) {
	local := func(expr string) string { return "locals {\nx = " + expr + "\n}" }
	aliases := "a0: &a0 [x, x]\n"
	for i := range 60 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct{ text, want string }{
		"nested loops":   {local(`[for a in range(999) : [for b in range(999) : [for c in range(999) : c if false]]]`), "limit"},
		"product":        {local(`setproduct(range(999), range(999), range(999))`), "evaluates to"},
		"wide format":    {local(`try(format("%9999999999s", "a"), "")`), "evaluates to"},
		"doubled text":   {doubling(`"ab"`, `"${PREVIOUS}${PREVIOUS}"`), "evaluates to"},
		"doubled tuple":  {doubling(`1`, `[PREVIOUS, PREVIOUS]`), "limit"},
		"YAML aliases":   {local("yamldecode(<<E\n" + aliases + "E\n)"), "evaluates to"},
		"brackets":       {local(strings.Repeat("[", 1<<20)), "nests deeper"},
		"operators":      {local(strings.Repeat("!", 1<<20) + "true"), "nests deeper"},
		"directives":     {local(`"` + strings.Repeat("%{if true}", 999) + strings.Repeat("%{endif}", 999) + strings.Repeat(" ", 1<<16) + `"`), "nests deeper"},
		"small tokens":   {local("[" + strings.Repeat("1,", 4_000_000) + "]"), "tokens"},
		"huge literal":   {local(`"n${1e999999999}"`), "1000 digits"},
		"tiny literal":   {local(`tostring(1e-99999999)`), "1000 digits"},
		"huge text":      {local(`"1e99999999" + 1`), "evaluates to"},
		"huge in JSON":   {local(`jsonencode(jsondecode("[1e99999999]"))`), "evaluates to"},
		"squared number": {doubling(`10`, `PREVIOUS * PREVIOUS`), "evaluates to"},
		"many matches":   {local(`regexall("", format("%999999s", ""))`), "evaluates to"},
		"large file":     {strings.Repeat("#\n", 5<<20), "8 MB"},
		"module cycle":   {`module "self" { source = "./" }`, "cycle"},
		"source outside": {`module "up" { source = "../other" }`, "outside the repository"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := repoOf(map[string]string{"main.tf": c.text})
			repo.Uses(".")
			repo.Root(".", &plan.Plan{}).Top.Local("x")
			if got := strings.Join(repo.LimitErrors(), "\n"); !strings.Contains(got, c.want) {
				t.Errorf("refusals are %q, want one about %q", got, c.want)
			}
		})
	}
}
