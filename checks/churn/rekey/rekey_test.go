package rekey_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"steadyplan/checks/addrs"
	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// runOf opens a root whose plan has no changes.
func runOf(text string) *rule.Run {
	review := &rule.Review{HeadRepo: source.NewRepo(fstest.MapFS{"main.tf": {Data: []byte(text)}})}
	p := &plan.Plan{}
	return &rule.Run{Review: review, Plan: p, Head: review.HeadRepo.Root(".", p), Matches: &match.Result{}}
}

func firstGroup(run *rule.Run) *rekey.RepeatGroup {
	return rekey.GroupOf(run.Head.Top.Module.Blocks("resource")[0], nil)
}

// edited returns the source after a rewrite, with runs of blanks made one.
func edited(t *testing.T, run *rule.Run, rewrite *rekey.Rewrite) string {
	t.Helper()
	files, err := edit.Apply(run.HeadRepo.FS(), &finding.Fix{Edits: rewrite.Edits})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(files["main.tf"])), " ")
}

func counted(list, kind string, arguments ...string) string {
	body := strings.ReplaceAll(strings.Join(arguments, "\n"), "@", "local.items[count.index]")
	return fmt.Sprintf("locals { items = %s }\nresource %q \"this\" {\ncount = length(local.items)\n%s\n}\n", list, kind, body)
}

func TestKeys(t *testing.T) {
	const grant, rule = "google_project_iam_member", "aws_security_group_rule"
	for name, test := range map[string]struct{ source, want string }{
		"the element":          {counted(`["a", "b"]`, "google_storage_bucket", "name = @"), "a b"},
		"the object's name":    {counted(`[{ n = "a", l = "EU" }, { n = "b", l = "US" }]`, "google_storage_bucket", "name = @.n", "location = @.l"), "a b"},
		"all of the name":      {counted(`[{ app = "a", env = "x" }, { app = "b", env = "x" }]`, "google_storage_bucket", `name = "${@.app}-${@.env}"`), "a/x b/x"},
		"member and role":      {counted(`[{ who = "ann", role = "r" }, { who = "bob", role = "r" }]`, grant, "member = @.who", "role = @.role"), "ann/r bob/r"},
		"the author's label":   {counted(`[{ name = "web", port = 80 }, { name = "ssh", port = 22 }]`, rule, "from_port = @.port", "description = @.name"), "web ssh"},
		"ports and ranges":     {counted(`[{ port = 80, to = ["a", "b"] }, { port = 22, to = ["c"] }]`, rule, "from_port = @.port", "cidr_blocks = @.to"), "a,b/80 c/22"},
		"a missing field":      {counted(`[{ to = "a" }, { to = "b", port = 22 }]`, rule, `from_port = lookup(@, "port", 80)`, "cidr_blocks = [@.to]"), "a/ b/22"},
		"half of the identity": {counted(`[{ who = timestamp(), role = "r" }, { who = "bob", role = "s" }]`, grant, "member = @.who", "role = @.role"), ""},
		"never a secret":       {counted(`[{ password = "a" }, { password = "b" }]`, "google_sql_user", "name = @.password"), ""},
		"never a sensitive":    {counted(`[sensitive("a"), "b"]`, "google_storage_bucket", "name = @"), ""},
		"never an unknown":     {counted(`[timestamp(), "b"]`, "google_storage_bucket", "name = @"), ""},
		"never a repeat":       {counted(`["a", "a"]`, "terraform_data", "input = @"), ""},
	} {
		run := runOf(test.source)
		if got := strings.Join(rekey.KeysFor(firstGroup(run), run, nil), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

const users = `
resource "terraform_data" "along" {
  count = length(terraform_data.this)
  input = terraform_data.this[count.index].id
}
output "all" { value = terraform_data.this[*].id }
output "first" { value = resource.terraform_data.this[0].id }
`

func TestConvertRewritesTheBlockAndItsUsers(t *testing.T) {
	run := runOf(counted(`["a", "b"]`, "terraform_data", "input = @") + users)
	rewrite, err := rekey.Convert(firstGroup(run), []*rule.Run{run})
	if err != nil {
		t.Fatal(err)
	}
	got := edited(t, run, rewrite)
	for _, want := range []string{"for_each = toset(local.items) input = each.", "terraform_data.this[each.key].id", "in local.items : terraform_data.this[", "this[local.items[0]].id"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
	at := addrs.Path{{Name: "terraform_data.along", Key: addrs.IndexKey(1)}}
	if to := rekey.Readdress(run, []*rekey.Rewrite{rewrite}, at).String(); to != `terraform_data.along["b"]` {
		t.Errorf("%s becomes %s", at, to)
	}
}

func TestRenameTakesAFreeLabelAndEveryReference(t *testing.T) {
	run := runOf(counted(`["a", "a"]`, "terraform_data", "input = @") + users + `resource "terraform_data" "this_v2" {}`)
	group := firstGroup(run)
	rewrite, err := rekey.Rename(group, group.Blocks[0], []*rule.Run{run})
	if err != nil {
		t.Fatal(err)
	}
	if got := edited(t, run, rewrite); rewrite.NewName != "terraform_data.this_v3" || regexp.MustCompile(`\bthis\b`).MatchString(got) {
		t.Errorf("renamed to %s: %s", rewrite.NewName, got)
	}
}
