package source_test

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"steadyplan/checks/source"
)

func TestASourceThatNamesAFileIsNoRefusal(t *testing.T) {
	files := fstest.MapFS{"main.tf": {Data: []byte(`module "slip" { source = "./main.tf" }`)}}
	disk := t.TempDir()
	if err := os.CopyFS(disk, files); err != nil {
		t.Fatal(err)
	}
	for _, fsys := range []fs.FS{files, os.DirFS(disk)} {
		repo := source.NewRepo(fsys)
		repo.Uses(".")
		if _, err := repo.Read("main.tf/data.yaml"); err == nil || len(repo.LimitErrors()) > 0 {
			t.Errorf("%T: read gave %v, and the refusals are %v", fsys, err, repo.LimitErrors())
		}
	}
}
