package verify_test

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

// change makes one of a plan's changes. Its id is unknown if the object is new.
func change(address string, actions ...tfjson.Action) *plan.Change {
	parsed, err := addrs.ParseAddress(address)
	if err != nil {
		panic(err)
	}
	c := &plan.Change{Address: parsed, Actions: actions}
	values := map[string]any{"id": address, "name": "of " + address}
	if !c.Actions.Create() {
		c.Before = plan.NewValue(values, nil, nil)
	}
	if c.Creates() {
		c.After = plan.NewValue(map[string]any{"name": values["name"]}, map[string]any{"id": true}, nil)
	} else if !c.Actions.Delete() {
		c.After = c.Before
	}
	return c
}

func kept(addresses ...string) (changes []*plan.Change) {
	for _, address := range addresses {
		changes = append(changes, change(address, "no-op"))
	}
	return changes
}

type files map[string]string

func reviewOf(head files, plans ...*plan.Plan) *rule.Review {
	fsys := fstest.MapFS{}
	for name, text := range head {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	review := &rule.Review{HeadRepo: source.NewRepo(fsys)}
	for _, p := range plans {
		root := review.HeadRepo.Root(cmp.Or(p.Root, "."), p)
		review.Runs = append(review.Runs, &rule.Run{Review: review, Plan: p, Head: root, Folders: root.Folders(), Matches: &match.Result{}})
	}
	return review
}

// replacing proposes to replace the first of each pair of texts in a file with the second.
func replacing(t *testing.T, head files, name string, pairs ...string) *verify.Proposal {
	t.Helper()
	proposal := &verify.Proposal{}
	for pair := range slices.Chunk(pairs, 2) {
		at := strings.Index(head[name], pair[0])
		if at < 0 {
			t.Fatalf("%s has no %q", name, pair[0])
		}
		proposal.Edits = append(proposal.Edits, finding.Edit{File: name, Start: at, End: at + len(pair[0]), Text: pair[1]})
	}
	return proposal
}

func wantVerdict(t *testing.T, review *rule.Review, proposal *verify.Proposal, refusal string) {
	t.Helper()
	fix, err := verify.Fix(review, proposal)
	if refusal == "" && (err != nil || !verify.Passed(review, fix)) || refusal != "" && (err == nil || !strings.Contains(err.Error(), refusal)) {
		t.Errorf("got %v, want %q", err, refusal)
	}
}

func TestAnEditMustChangeNothing(t *testing.T) {
	head := files{"main.tf": `
locals { size = 1 + 1 }
resource "a" "new" {}
resource "a" "other" {}
resource "a" "old" {
  size   = local.size
  parent = a.new.id
  when   = "at ${timestamp()} for ${a.new.name}"
  dynamic "rule" {
    for_each = ["x", "y"]
    content { name = rule.value }
  }
}
resource "a" "last" { of = a.old.name }
module "m" {
  source = "./m"
  given  = "g"
}
`, "m/main.tf": "variable \"given\" {}\nresource \"a\" \"in\" { name = var.given }\n"}
	for _, test := range []struct{ name, old, text, refusal string }{
		{"another spelling", "1 + 1", "2", ""},
		{"another value, through a local", "1 + 1", "3", "size at main.tf:6 would get another value"},
		{"another value, in a called module", `"g"`, `"h"`, "name at m/main.tf:2 would get another value"},
		{"a syntax error", "1 + 1", "1 +", "would not parse"},
		{"an error", "1 + 1", `1 + "x"`, "would not be known"},
		{"an undeclared name", "local.size", "local.sizes", "local.sizes is used where it is not declared"},
		{"count.index without count", "local.size", "count.index", "count.index is used where"},
		{"an argument that the module lacks", "given ", "taken ", "takes no taken"},
		{"a cycle", "1 + 1", "a.last.name == \"\" ? 2 : 2", "cycle"},
		{"a second declaration", `"other"`, `"new"`, "declared twice"},
		{"the same unknown value", "a.new.id", "resource.a.new.id", ""},
		{"another unknown value", "a.new.id", "a.other.id", "another value"},
		{"a value that becomes unknown", "a.old.name", "a.new.id", "would not be known"},
		{"a known part beside a function that is not evaluated", "a.new.name}", `a.new["name"]}`, ""},
		{"another such function", "timestamp()", "uuid()", "cannot be shown"},
		{"the same dynamic blocks", `["x", "y"]`, `split(",", "x,y")`, ""},
		{"other dynamic blocks", `["x", "y"]`, `["y", "x"]`, "another value"},
		{"fewer dynamic blocks", `["x", "y"]`, `["x"]`, "other blocks"},
		{"another argument", "  parent", "  extra = 1\n  parent", "added or taken away"},
		{"a moved block for nothing", "locals", "moved {\n from = a.x\n to = a.old\n}\nlocals", "save no object"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := &plan.Plan{Changes: append(kept("a.old", "a.last", "module.m.a.in"), change("a.new", "create"), change("a.other", "create"))}
			wantVerdict(t, reviewOf(head, p), replacing(t, head, "main.tf", test.old, test.text), test.refusal)
		})
	}
}

func TestEveryUserNeedsAWholePlan(t *testing.T) {
	const call = `module "m" { source = "../m" }`
	for _, test := range []struct {
		name    string
		others  files
		plan    plan.Plan
		refusal string
	}{
		{name: "one root"},
		{name: "another root", others: files{"dev/main.tf": call}, refusal: "no plan for dev"},
		{name: "a unit", others: files{"live/terragrunt.hcl": `terraform { source = "../m" }`}, refusal: "no plan for live"},
		{name: "a computed source", others: files{"dev/main.tf": `module "m" { source = "../${var.m}" }`}, refusal: "no plan for dev"},
		{name: "a computed source elsewhere", others: files{"dev/main.tf": `module "m" { source = "../modules/${var.m}" }`}},
		{name: "a link to the file", others: files{"dev/main.tf": "-> ../m/main.tf"}, refusal: "link dev/main.tf"},
		{name: "a link to the folder", others: files{"dev/m": "-> ../m"}, refusal: "link dev/m"},
		{name: "a link to another file", others: files{"m/versions.tf": "", "dev/versions.tf": "-> ../m/versions.tf"}},
		{name: "a failed plan", plan: plan.Plan{Failed: true}, refusal: "failed or does not cover"},
		{name: "a targeted plan", plan: plan.Plan{Incomplete: "targeted"}, refusal: "failed or does not cover"},
	} {
		t.Run(test.name, func(t *testing.T) {
			head := files{"prod/main.tf": call, "m/main.tf": `resource "a" "b" { size = 1 + 1 }`, "prod/backend.tf": "terraform {\n backend \"gcs\" { bucket = \"b\" }\n}"}
			maps.Copy(head, test.others)
			test.plan.Root, test.plan.Changes = "prod", kept("module.m.a.b")
			proposal := replacing(t, head, "m/main.tf", "1 + 1", "2")
			wantVerdict(t, reviewOf(head, &test.plan), proposal, test.refusal)
			proposal.AnyCaller = verify.AllCallers
			wantVerdict(t, reviewOf(head, &test.plan), proposal, "")
		})
	}
}

func TestAnEditIsTriedInEveryPlanThatUsesIt(t *testing.T) {
	head := files{
		"m/main.tf":    "variable \"size\" {}\nresource \"a\" \"b\" { size = var.size }",
		"dev/main.tf":  "module \"m\" {\n source = \"../m\"\n size = 1\n}",
		"prod/main.tf": "module \"m\" {\n source = \"../m\"\n size = 9\n}",
	}
	review := reviewOf(head, &plan.Plan{Root: "dev", Changes: kept("module.m.a.b")}, &plan.Plan{Root: "prod", Changes: kept("module.m.a.b")})
	wantVerdict(t, review, replacing(t, head, "m/main.tf", "var.size", "1"), "another value")
}

func TestTriggers(t *testing.T) {
	head := files{"main.tf": `
resource "a" "object" { count = 2 }
resource "a" "single" { count = 1 }
resource "a" "grant" {
  count = 2
  # here
}`}
	for _, test := range []struct{ lifecycle, version, refusal string }{
		{"replace_triggered_by = [a.object[count.index].id]", "1.2.0", ""},
		{"replace_triggered_by = [a.object[count.index].id]", "1.1.9", "needs Terraform 1.2"},
		{"replace_triggered_by = [a.object[0].id]", "", "would also replace a.grant[1]"},
		{"replace_triggered_by = [a.object[1].id]", "", "a.grant[0] would not be re-created"},
		{"replace_triggered_by = [a.single[count.index].id]", "", "an instance that is not there"},
	} {
		t.Run(test.lifecycle+test.version, func(t *testing.T) {
			p := &plan.Plan{Version: test.version, Changes: append(kept("a.grant[0]", "a.grant[1]", "a.object[1]", "a.single[0]"), change("a.object[0]", "delete", "create"))}
			proposal := replacing(t, head, "main.tf", "# here", "lifecycle {\n"+test.lifecycle+"\n}")
			proposal.Recreate = p.Changes[:1]
			wantVerdict(t, reviewOf(head, p), proposal, test.refusal)
		})
	}
}

func TestReplacingIsRefusedWhereTheDeleteRunsLast(t *testing.T) {
	head := files{"main.tf": `
resource "a" "plain" {}
resource "a" "protected" {
  lifecycle { prevent_destroy = true }
}
resource "a" "inherits" {}
module "m" {
  source     = "acme/m/a"
  depends_on = [a.inherits]
}`}
	p := &plan.Plan{Changes: kept("a.plain", "a.protected", "a.inherits"), Downloaded: map[string][]byte{
		".terraform/modules/m/main.tf": []byte("resource \"a\" \"b\" {\n lifecycle { create_before_destroy = true }\n}"),
	}}
	run := reviewOf(head, p).Runs[0]
	for i, want := range []error{nil, verify.ErrProtected, verify.ErrCreatesFirst} {
		if got := verify.Replace(run, p.Changes[i]); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", p.Changes[i].Address, got, want)
		}
	}
}

func TestMoves(t *testing.T) {
	head := files{"main.tf": "# here\nmodule \"m\" { source = \"acme/m/a\" }\n"}
	const module = "resource \"a\" \"new\" {}\n"
	for _, test := range []struct{ name, module, to, version, refusal string }{
		{"right", module, "a.new", "", ""},
		{"to nowhere", module, "a.typo", "", "puts every object in its place"},
		{"against the module's own", module + "moved {\n from = a.older\n to = a.new\n}", "a.new", "", "contradict"},
		{"through the module's own", module + "moved {\n from = a.older\n to = a.new\n}", "a.older", "", ""},
		{"into a module that is not here", "", "a.new", "", "cannot be read here"},
		{"too old", module, "a.new", "1.2.0", "Terraform 1.3"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := &plan.Plan{Version: test.version, Changes: []*plan.Change{change("a.old", "delete"), change("module.m.a.new", "create")}}
			if test.module != "" {
				p.Downloaded = map[string][]byte{".terraform/modules/m/main.tf": []byte(test.module)}
			}
			proposal := replacing(t, head, "main.tf", "# here", "moved {\n from = a.old\n to = module.m."+test.to+"\n}")
			proposal.Saves = map[*plan.Change]*plan.Change{p.Changes[0]: p.Changes[1]}
			wantVerdict(t, reviewOf(head, p), proposal, test.refusal)
		})
	}
}

func TestARemovedBlockForgetsOnlyWhatIsExpected(t *testing.T) {
	head := files{"main.tf": "# here\n"}
	for forgotten, refusal := range map[int]string{1: "would forget an object that is to be destroyed", 2: ""} {
		p := &plan.Plan{Changes: []*plan.Change{change("a.old[0]", "delete"), change("a.old[1]", "delete")}}
		proposal := replacing(t, head, "main.tf", "# here", "removed {\n from = a.old\n lifecycle { destroy = false }\n}")
		proposal.Forget = map[*plan.Change]bool{p.Changes[0]: true, p.Changes[forgotten-1]: true}
		wantVerdict(t, reviewOf(head, p), proposal, refusal)
	}
}

func TestARenameTakesEveryReferenceAlong(t *testing.T) {
	head := files{"main.tf": `
resource "a" "old" {}
resource "a" "user" {
  of         = resource.a.old.id
  depends_on = [a.old]
}
import {
  to = a.old
  id = "x"
}`}
	all := []string{
		`resource "a" "old"`, "moved {\n from = a.old\n to = a.new\n}\nresource \"a\" \"new\"",
		"resource.a.old.id", "a.new.id", "[a.old]", "[a.new]", "to = a.old", "to = a.new",
	}
	for left := 1; left <= len(all)/2; left++ {
		review := reviewOf(head, &plan.Plan{Changes: kept("a.old", "a.user")})
		pairs, refusal := all, ""
		if left < len(all)/2 {
			pairs, refusal = slices.Delete(slices.Clone(all), 2*left, 2*left+2), "a.old is used where it is not declared"
		}
		proposal := replacing(t, head, "main.tf", pairs...)
		proposal.Readdressed = []*source.Block{review.Runs[0].Head.Top.Module.Block("a.old")}
		proposal.Address = func(_ *rule.Run, at addrs.Path) addrs.Path {
			return addrs.Path{{Name: strings.Replace(at[0].Name, "old", "new", 1)}}
		}
		wantVerdict(t, review, proposal, refusal)
	}
}

func TestOfTwoFixesThatHoldOnlyAloneTheFirstIsKept(t *testing.T) {
	head := files{"main.tf": "locals {\n a = 1\n b = 2 - 1\n}\nresource \"a\" \"b\" { size = local.a + local.b }"}
	review := reviewOf(head, &plan.Plan{Changes: kept("a.b")})
	fixes, errs := verify.Fixes(review, []*verify.Proposal{
		replacing(t, head, "main.tf", "a = 1", "a = local.b"), replacing(t, head, "main.tf", "b = 2 - 1", "b = local.a"),
	})
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	if refused := verify.Together(review, fixes); len(refused) != 1 || refused[fixes[1]] == nil {
		t.Errorf("refused %v", refused)
	}
}

func TestAnImportIntoAModuleFollowsARenameThere(t *testing.T) {
	head := files{
		"main.tf":   "module \"m\" { source = \"./m\" }\nimport {\n to = module.m.a.old\n id = \"x\"\n}",
		"m/main.tf": `resource "a" "old" {}`,
	}
	for to, refusal := range map[string]string{"a.old": "an import block", "a.new": ""} {
		review := reviewOf(head, &plan.Plan{Changes: kept("module.m.a.old")})
		proposal := replacing(t, head, "m/main.tf", `resource "a" "old"`, "moved {\n from = a.old\n to = a.new\n}\nresource \"a\" \"new\"")
		proposal.Edits = append(proposal.Edits, replacing(t, head, "main.tf", "a.old", to).Edits...)
		proposal.Readdressed = review.HeadRepo.Module("m").Blocks("resource")
		proposal.Address = func(_ *rule.Run, at addrs.Path) addrs.Path {
			if len(at) == 1 {
				return at
			}
			return addrs.Path{at[0], {Name: "a.new"}}
		}
		wantVerdict(t, review, proposal, refusal)
	}
}

// reordering proposes to put the first entry of a.b's lists last, in a plan that has inserted it.
func reordering(t *testing.T, head files, lists map[string][2]string, others ...*plan.Change) (*rule.Review, *verify.Proposal) {
	t.Helper()
	review := reviewOf(head, &plan.Plan{VarFiles: []string{"prod.tfvars"}, Changes: append(append(kept("a.b[0]"), change("a.b[1]", "create")), others...)})
	proposal := &verify.Proposal{}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		proposal.Edits = append(proposal.Edits, replacing(t, head, name, lists[name][0], lists[name][1]).Edits...)
	}
	swap := func(_ *rule.Run, at addrs.Path) addrs.Path {
		if index, ok := at[0].Key.Index(); ok {
			return addrs.Path{{Name: at[0].Name, Key: addrs.IndexKey(1 - index)}}
		}
		return at
	}
	proposal.Readdressed, proposal.Address, proposal.Follow = []*source.Block{review.Runs[0].Head.Top.Module.Block("a.b")}, swap, swap
	proposal.Restores = true
	return review, proposal
}

func TestAListIsNotReorderedBesideThatOfAnotherWorkspace(t *testing.T) {
	for dev, refusal := range map[string]string{"": "", `names = ["new", "other"]`: "dev.tfvars"} {
		review, proposal := reordering(t, files{"prod.tfvars": `names = ["new", "old"]`, "dev.tfvars": dev, "main.tf": `
variable "names" {}
locals { zones = [0, 1] }
resource "a" "b" {
  count = length(var.names)
  zone  = [var.names[count.index], local.zones[count.index]]
}`}, map[string][2]string{"prod.tfvars": {`"new", "old"`, `"old", "new"`}, "main.tf": {"0, 1", "1, 0"}})
		wantVerdict(t, review, proposal, refusal)
	}
}

func TestAReorderGivesANewObjectNoOtherEntry(t *testing.T) {
	review, proposal := reordering(t, files{"main.tf": `
locals { names = ["new", "old"] }
resource "a" "b" { count = length(local.names) }
resource "a" "primary" { of = local.names[0] }
`}, map[string][2]string{"main.tf": {`"new", "old"`, `"old", "new"`}}, change("a.primary", "create"))
	wantVerdict(t, review, proposal, "another value")
}

func TestAListBesideASecretIsNotRewritten(t *testing.T) {
	for line, refusal := range map[string]string{`region = "eu"`: "", `pin = 1234`: "sets a secret", `db = { password = "x" }`: "sets a secret"} {
		review, proposal := reordering(t, files{"prod.tfvars": "names = [\"new\", \"old\"]\n" + line, "main.tf": `
variable "names" {}
variable "pin" { sensitive = true }
resource "a" "b" { count = length(var.names) }
`}, map[string][2]string{"prod.tfvars": {`"new", "old"`, `"old", "new"`}})
		wantVerdict(t, review, proposal, refusal)
	}
}
