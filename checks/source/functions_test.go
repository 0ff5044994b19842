package source_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
	"steadyplan/internal/need"
)

// calls holds at least one call of each function that is not taken whole from cty's own library, and the odd cases of some that are.
var calls = []string{
	`coalesce(1, "a")`, `coalesce("", null, "b")`, `coalesce(null, 2)`, `coalesce("", null)`, `coalesce([], "a")`,
	`lookup({ a = 1 }, "a")`, `lookup({ a = 1 }, "b")`, `lookup(tomap({ a = "x" }), "b", 5)`, `lookup({ a = "x" }, "b", 5)`,
	`index(["a", "b"], "b")`, `index(toset(["a"]), "a")`, `index([], "a")`, `sum([1, "2"])`, `sum([])`,
	`length("añb")`, `length({ a = 1 })`, `one([])`, `one([1, 2])`, `alltrue([])`, `anytrue(["true", false])`,
	`distinct([1, "1", 2])`, `transpose({ a = ["x"], b = ["x", "y"] })`, `replace("a-b", "/(.)-(.)/", "$2$1")`,
	`matchkeys(["a", "b", "c"], [1, 2, 1], ["1"])`, `matchkeys(["a"], [1], [])`, `matchkeys(["a"], [], [])`,
	`cidrsubnet("10.1.2.3/16", 8, 2)`, `cidrsubnet("fd00::/16", 48, 70000)`, `cidrsubnet("10.0.0.0/30", 4, 0)`, `cidrsubnet("10.0.0.0/8", 1, 2)`,
	`cidrsubnets("10.1.0.0/16", 4, 8, 4)`, `cidrhost("10.0.0.0/24", -2)`, `cidrhost("fd00::/64", 17)`, `cidrnetmask("10.0.0.0/12")`,
	`base64encode("é")`, `base64decode("w6k=")`, `base64decode("!")`, `urlencode("a b/é")`, `basename("a/b/")`, `dirname("a")`,
	`md5("a")`, `sha1("a")`, `sha256("a")`, `sha512("a")`, `base64sha256("a")`, `base64sha512("a")`, `uuidv5("dns", "example.com")`,
	`yamlencode({ b = [1, "2"], a = null })`, `yamldecode("a: [1, yes]")`, `log(8, 2)`, `core::upper("a")`, `ephemeralasnull(1)`,
	`formatdate("YYYY-MM", "2026-03-04T05:06:07Z")`, `timeadd("2026-03-04T05:06:07Z", "-10m")`, `timecmp("2026-01-01T01:00:00+01:00", "2026-01-01T00:00:00Z")`,
	`startswith("ab", "a")`, `endswith("ab", "a")`, `strcontains("ab", "")`, `issensitive(sensitive(1))`,
	`file("t.txt")`, `fileexists("t.txt")`, `filebase64("t.txt")`, `filemd5("t.txt")`, `filesha1("t.txt")`, `filesha256("t.txt")`, `filesha512("t.txt")`,
	`filebase64sha256("t.txt")`, `filebase64sha512("t.txt")`, `fileset(".", "*.txt")`, `templatefile("t.txt", { x = 1 })`, `templatestring(local.template, { x = 2 })`,
}

func TestFunctionsAgreeWithTerraform(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Terraform")
	}
	program, dir := need.Program(t, "terraform"), t.TempDir()
	for name, text := range map[string]string{"t.txt": "x is ${x}", "main.tf": `locals { template = "x is $${x}" }`} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tried := make([]string, len(calls))
	for i, call := range calls {
		tried[i] = "try(jsonencode(" + call + `), "error")`
	}
	console := exec.CommandContext(t.Context(), program, "console")
	console.Dir, console.Env = dir, append(os.Environ(), "CHECKPOINT_DISABLE=1")
	console.Stdin = strings.NewReader("base64encode(jsonencode([" + strings.Join(tried, ", ") + "]))\n")
	out, err := console.Output()
	encoded := regexp.MustCompile(`"([\w+/=]{100,})"`).FindSubmatch(out)
	if err != nil || encoded == nil {
		t.Fatalf("%v: %s", err, out)
	}
	var want []string
	if err := json.NewDecoder(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(encoded[1]))).Decode(&want); err != nil {
		t.Fatal(err)
	}
	scope := source.NewRepo(os.DirFS(dir)).Root(".", &plan.Plan{}).Top
	for i, call := range calls {
		if got, _ := source.Unmark(scope.Eval(parse(t, tried[i]), source.Instance{})); !got.RawEquals(cty.StringVal(want[i])) {
			t.Errorf("%s is %#v, and to Terraform %s", call, got, want[i])
		}
	}
}
