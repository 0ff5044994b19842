package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	newName  = "resource \"terraform_data\" \"new\" {}\nresource \"terraform_data\" \"kept\" {}\n"
	goodMove = "moved {\n from = terraform_data.old\n to = terraform_data.new\n}\n"
)

// renamed is a case that goodMove fixes.
func renamed(spec string) files {
	return files{"case.json": spec, "base/main.tf": strings.Replace(newName, `"new"`, `"old"`, 1), "head/main.tf": newName}
}

// fixer stands in for steadyplan, to give the prover fixes that the real one must never write.
// Its check reports a finding until a plan has a move. Its fix runs a script in the checkout, with $packed set if the plans are.
func fixer(t *testing.T, fix string) string {
	t.Helper()
	return filepath.Join(folderOf(t, files{"fixer": `#!/bin/sh
verb=$1 given=$*
for word; do
  case $previous in --dir) dir=$word ;; --out) out=$word ;; esac
  case $word in *packed-*.json) packed=yes plan=$word ;; *.json) plan=$word ;; esac
  previous=$word
done
case $verb in
pack) cp "$plan" "$out" ;;
check)
  grep -q previous_address "$plan" && [ ! -e "$dir/unmended" ] && exec echo '{"findings": []}'
  echo '{"findings": [{"rule": "missing-move", "severity": "error", "fix": {}}]}'
  exit 2 ;;
fix)
  cd "$dir"
  ` + fix + `
  ;;
esac
exit 0
`}), "fixer")
}

func TestProve(t *testing.T) {
	const (
		expect = `"expect": [{"rule": "missing-move"}]`
		whole  = expect + `, "after_fix": {"create": 0, "delete": 0}`
		move   = "echo '" + goodMove + "' >>main.tf"
	)
	dir := recordedCase(t, renamed("{}"))
	for _, test := range []struct{ name, spec, fix, fault string }{
		{"the right fix", whole, move, ""},
		{"a fix only on request", whole, `case $given in *"--rule missing-move"*) ` + move + ";; esac", ""},
		{"no fix where that may be", whole + `, "fix_optional": true`, "true", ""},
		{"no fix", whole, "true", "fix changed nothing"},
		{"no fix of a packed plan", whole, `[ "$packed" ] || ` + move, "packed: fix changed nothing"},
		{"another fix of a packed plan", whole, move + `; [ -z "$packed" ] || echo 'x {}' >x.tf`, "packed: after the fix, the plan fails"},
		{"a fix that Terraform rejects", expect, move + "; sed -i s/a.old/a.kept/ main.tf", "the plan fails: Error: Moved object still exists"},
		{"a fix that destroys more", expect, "sed -i /kept/d main.tf", "deletes more: 2, where at most 1 may go"},
		{"more deletes than the case allows", expect + `, "max_delete": 0`, "echo >>main.tf", "deletes more: 1, where at most 0 may go"},
		{"a useless fix", whole, "echo >>main.tf", "has 1 to create, want 0"},
		{"a fix that replaces nothing", `"after_fix": {"replaced": ["terraform_data.kept"]}`, move, "does not re-create terraform_data.kept"},
		{"a finding that outlasts its fix", whole, move + "; touch unmended", "check still reports missing-move"},
		{"a secret", whole + `, "secrets": ["hunter2"]`, move + "; echo '# hunter2' >>main.tf", `writes the secret "hunter2" into main.tf`},
		{"an edited download", whole, move + "; mkdir .terraform; touch .terraform/a.tf", "edits a downloaded module"},
		{"a module without its caller", whole + `, "fix_together": ["main.tf", "live"]`, move, "not its caller live"},
		{"a sound next edit", whole + `, "next_edit": {"file": "main.tf", "after": "{}", "add": "locals {}"}`, move, ""},
		{"a next edit that fails", whole + `, "next_edit": {"file": "main.tf", "after": "{}", "add": "x {}"}`, move, "next_edit breaks the plan"},
		{"a crash", whole, "echo 'panic: nil map' >&2; exit 2", "steadyplan fix: exit status 2: panic: nil map"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if err := os.WriteFile(filepath.Join(dir, "case.json"), []byte("{"+test.spec+"}"), 0o644); err != nil {
				t.Fatal(err)
			}
			out, err := recorder(t, "prove", fixer(t, test.fix), dir)
			if (err == nil) != (test.fault == "") {
				t.Errorf("the error is %v:\n%s", err, out)
			}
			wantIn(t, out, test.fault, " of 1 cases right")
		})
	}
}

func TestProvePlansEveryPeer(t *testing.T) {
	const size = "variable \"size\" {}\n"
	dir := recordedCase(t, files{
		"case.json":           `{"plan_args": ["-var=size=1"], "after_fix": {"delete": 0}}`,
		"peers/big/peer.json": `{"plan_args": ["-var=size=3"]}`,
		"base/main.tf":        size + `resource "terraform_data" "node" { count = var.size }`,
		"head/main.tf":        size + `resource "terraform_data" "node" { count = var.size }`,
	})
	out, err := recorder(t, "prove", fixer(t, "sed -i s/var.size/1/ main.tf"), dir)
	if want := dir + ": after the fix, the plan of peers/big deletes more: 2, where at most 0 may go\n0 of 1"; err == nil || !strings.HasPrefix(out, want) {
		t.Errorf("the error is %v:\n%s", err, out)
	}
}

func TestOnlyTheCommandLineSeesDownloadedModules(t *testing.T) {
	dir := folderOf(t, files{"case.json": `{"root": "app"}`, "head/app/main.tf": "", "downloaded/modules.json": "{}"})
	c, err := loadCase(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, pack := range []bool{false, true} {
		k, err := newCheckout(c, "", t.TempDir(), pack)
		if err != nil {
			t.Fatal(err)
		}
		const manifest = "app/.terraform/modules/modules.json"
		if onRunner, inRepo := exists(filepath.Join(k.runner, manifest)), exists(filepath.Join(k.repo, manifest)); !onRunner || inRepo == pack {
			t.Errorf("packed %t: the runner has the modules: %t; the checkout: %t", pack, onRunner, inRepo)
		}
	}
}
