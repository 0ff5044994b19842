package pack

import (
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"steadyplan/checks/plan"
)

func installed(dataDir string) fstest.MapFS {
	fsys := fstest.MapFS{}
	var modules []plan.InstalledModule
	for _, m := range [][3]string{
		{"public", "registry.terraform.io/acme/a/aws", "public"},
		{"public.inner", "./inner", "public/inner"},
		{"twin", "registry.terraform.io/acme/a/aws", "twin"},
		{"hosted", "app.terraform.io/acme/a/aws", "hosted"},
		{"git", "git::https://example.com/a.git//sub", "git/sub"},
	} {
		dir := path.Join(dataDir, "modules", m[2])
		fsys[dir+"/main.tf"] = &fstest.MapFile{Data: []byte("# " + m[1])}
		modules = append(modules, plan.InstalledModule{Key: m[0], Source: m[1], Dir: dir})
	}
	modules = append(modules, plan.InstalledModule{Key: "own", Source: "../own", Dir: "../own"})
	fsys[dataDir+"/modules/modules.json"] = &fstest.MapFile{Data: plan.FormatManifest(modules)}
	return fsys
}

func carried(files map[string][]byte) (pairs []string) {
	for _, module := range plan.ParseManifest(files[plan.ManifestFile]) {
		if files[module.Dir+"/main.tf"] != nil {
			pairs = append(pairs, module.Key+"="+strings.TrimPrefix(module.Dir, plan.ModulesFolder+"/"))
		}
	}
	return pairs
}

func TestWhichModulesAreCarried(t *testing.T) {
	const public = "public=public public.inner=public/inner twin=public"
	for _, place := range [][2]string{{".terraform", ""}, {"data", "data"}, {".terragrunt-cache/a/b/modules/db/.terraform", ""}} {
		for private, want := range map[bool]string{false: public, true: public + " hosted=hosted git=git/sub"} {
			files := must(Downloaded(ModulesFolder(installed(place[0]), place[1]), nil, private))
			if got := strings.Join(carried(files), " "); got != want || !private && len(files) != 3 {
				t.Errorf("from %s: got %s in %d files, want %s", place[0], got, len(files), want)
			}
		}
	}
}

func TestAModulePastTheLimitIsNamedAndLeftOut(t *testing.T) {
	fsys := installed(".terraform")
	fsys[".terraform/modules/twin/huge.tf"] = &fstest.MapFile{Data: make([]byte, maxSourceBytes)}
	files, err := Downloaded(ModulesFolder(fsys, ""), nil, false)
	if len(carried(files)) != 2 || err == nil || !strings.Contains(err.Error(), "modules/twin") {
		t.Errorf("got %v and %v", carried(files), err)
	}
}
