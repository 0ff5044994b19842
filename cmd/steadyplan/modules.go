package main

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/source"
)

// downloadedFor returns the modules to pack with a plan, whose root is in the folder.
func downloadedFor(folder string, p *plan.Plan, private bool) (map[string][]byte, error) {
	top := folder
	for range strings.Count(path.Clean("./"+p.Root+"/x"), "/") {
		top = filepath.Join(top, "..")
	}
	return checks.Downloaded(source.NewRepo(os.DirFS(top)).Unit(p.Root), os.DirFS(folder), modulesFolder(folder), p, private)
}

// modulesFolder returns the modules that were downloaded for the root in a folder, or nil.
func modulesFolder(root string) fs.FS {
	dataDir := os.Getenv("TF_DATA_DIR")
	if dataDir == "" {
		return pack.ModulesFolder(os.DirFS(root), "")
	}
	if filepath.IsLocal(dataDir) {
		return pack.ModulesFolder(os.DirFS(root), filepath.ToSlash(dataDir))
	}
	if !filepath.IsAbs(dataDir) {
		dataDir = filepath.Join(root, dataDir)
	}
	return pack.ModulesFolder(os.DirFS(dataDir), ".")
}
