package source_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"

	tfjson "github.com/hashicorp/terraform-json"
)

func downloading(version string) *plan.Plan {
	return &plan.Plan{Downloaded: map[string][]byte{
		plan.ManifestFile:                            plan.FormatManifest([]plan.InstalledModule{{Key: "m", Version: version, Dir: ".terraform/modules/kept/once"}}),
		".terraform/modules/kept/once/main.tf":       []byte("module \"inner\" { source = \"./inner\" }\noutput \"o\" { value = module.inner.o }"),
		".terraform/modules/kept/once/inner/main.tf": []byte("resource \"a\" \"b\" {}\noutput \"o\" { value = 7 }"),
	}}
}

const registryCall = "module \"m\" {\n source = \"acme/m/a\"\n version = \"1.0.0\"\n}"

func TestADownloadedModuleIsReadAndPointedAtByItsCall(t *testing.T) {
	root := repoOf(map[string]string{"main.tf": registryCall}).Root(".", downloading("1.0.0"))
	address := addrs.Path{{Name: "module.m"}, {Name: "module.inner"}, {Name: "a.b"}}.Address()
	if got := show(t, root.Top, "module.m.o"); got != "7" || root.Block(address).Editable() || root.Nearest(address).Name() != "m" {
		t.Errorf("the output is %s, and the nearest block %s", got, root.Nearest(address).Name())
	}
	for base, want := range map[string]string{
		strings.Replace(registryCall, `"m"`, `"was"`, 1):                        "7",
		strings.NewReplacer(`"m"`, `"was"`, "1.0", "0.9").Replace(registryCall): "unknown",
	} {
		if got := show(t, root.In(repoOf(map[string]string{"main.tf": base})).Top, "module.was.o"); got != want {
			t.Errorf("in the base %s it is %s", base, got)
		}
	}
}

func TestADownloadOfSomethingElseIsPassedOver(t *testing.T) {
	otherBlocks := downloading("1.0.0")
	otherBlocks.Config = &tfjson.Config{RootModule: &tfjson.ConfigModule{ModuleCalls: map[string]*tfjson.ModuleCall{
		"m": {Module: &tfjson.ConfigModule{Resources: []*tfjson.ConfigResource{{Address: "a.planned"}}}},
	}}}
	for _, p := range []*plan.Plan{downloading("2.0.0"), otherBlocks} {
		if root := repoOf(map[string]string{"main.tf": registryCall}).Root(".", p); root.Unseen(addrs.Path{{Name: "module.m"}, {Name: "a.b"}}) != 1 {
			t.Error("the module was read")
		}
	}
}

func TestLargeFilesParseAsHCLDoesWhole(t *testing.T) {
	text := numbered(200, "resource \"a\" \"r%d\" { # }\n  x = [\"}\\\"${lower(\"]\")}\",\n  1]\n}\n\n")
	file := repoOf(map[string]string{"main.tf": text}).File("main.tf")
	whole, _ := hclsyntax.ParseConfig([]byte(text), "main.tf", hcl.InitialPos)
	body, _ := whole.Body.(*hclsyntax.Body)
	if file.Broken || !slices.EqualFunc(file.Body.Blocks, body.Blocks, func(a, b *hclsyntax.Block) bool { return a.Range() == b.Range() }) {
		t.Error("the blocks differ")
	}
}
