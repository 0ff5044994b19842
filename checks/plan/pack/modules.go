package pack

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"steadyplan/checks/plan"
)

const maxSourceBytes = 8 << 20

// publicSource matches the address of a module in Terraform's or OpenTofu's public registry.
var publicSource = regexp.MustCompile(`^(registry\.(terraform\.io|opentofu\.org)/)?[\w-]+/[\w-]+/[a-z0-9]+(//.*)?$`)

// ModulesFolder finds where terraform init put the modules of the root in a folder, or returns nil.
// dataDir is $TF_DATA_DIR, if that is a path inside the folder. Under Terragrunt it takes the cache that was used last.
func ModulesFolder(root fs.FS, dataDir string) fs.FS {
	own := path.Join(cmp.Or(dataDir, ".terraform"), "modules")
	found := own
	if manifest := newest(root, ".terragrunt-cache/*/*/**/"+own+"/modules.json", func(string) bool { return true }); manifest != "" {
		found = path.Dir(manifest)
	}
	if _, err := fs.Stat(root, found); err != nil {
		return nil
	}
	folder, _ := fs.Sub(root, found) // Stat has taken the same path.
	return folder
}

// newest returns the wanted file of a pattern that was written last, or "".
func newest(fsys fs.FS, pattern string, wanted func(name string) bool) (found string) {
	names, _ := doublestar.Glob(fsys, pattern, doublestar.WithNoFollow()) // What cannot be listed holds nothing to read.
	var latest time.Time
	for _, name := range names {
		if info, err := fs.Stat(fsys, name); err == nil && wanted(name) && !info.ModTime().Before(latest) {
			found, latest = name, info.ModTime()
		}
	}
	return found
}

// Downloaded returns what Plan.Downloaded holds, from the folder of modules, which may be nil. It takes the modules
// that the errors name, those from a public registry, and with private all others. With an error it returns what it could read.
func Downloaded(modules fs.FS, diagnostics []plan.Diagnostic, private bool) (map[string][]byte, error) {
	if modules == nil {
		return nil, nil
	}
	r := &moduleReader{
		modules: modules, left: maxSourceBytes, files: map[string][]byte{},
		kept: map[string]string{}, byContent: map[[sha256.Size]byte]string{},
	}
	for _, diagnostic := range diagnostics {
		if dir, inside := strings.CutPrefix(path.Dir(diagnostic.File), plan.ModulesFolder+"/"); inside {
			r.take(dir, true)
		}
	}
	data, _ := fs.ReadFile(modules, "modules.json") // A root that calls no module has none.
	installed := plan.ParseManifest(data)
	places := placesOf(installed)
	var listed []plan.InstalledModule
	for _, module := range installed {
		place, downloaded := places[module.Key]
		if !downloaded {
			continue
		}
		dir := place.dir
		if private || place.public {
			r.take(dir, false)
		}
		if r.kept[dir] != "" {
			module.Dir = r.kept[dir]
			listed = append(listed, module)
		}
	}
	if len(listed) > 0 {
		r.files[plan.ManifestFile] = plan.FormatManifest(listed)
	}
	return r.files, errors.Join(r.errs...)
}

// installation is where a downloaded module is in the folder of modules, and whether its package is public.
type installation struct {
	dir    string
	public bool
}

// placesOf has an entry for the key of each module that was fetched, or that is a part of one that was.
func placesOf(installed []plan.InstalledModule) map[string]installation {
	places := map[string]installation{}
	parentsFirst := func(a, b plan.InstalledModule) int { return len(a.Key) - len(b.Key) }
	for _, module := range slices.SortedFunc(slices.Values(installed), parentsFirst) {
		if strings.HasPrefix(module.Source, ".") {
			if parent, found := places[module.Key[:max(0, strings.LastIndexByte(module.Key, '.'))]]; found {
				places[module.Key] = installation{path.Join(parent.dir, module.Source), parent.public}
			}
			continue
		}
		// The path before this depends on $TF_DATA_DIR.
		if _, inside, found := strings.Cut(filepath.ToSlash(module.Dir)+"/", "modules/"+module.Key+"/"); found && module.Source != "" {
			places[module.Key] = installation{path.Join(module.Key, inside), publicSource.MatchString(module.Source)}
		}
	}
	return places
}

type moduleReader struct {
	modules fs.FS
	left    int
	files   map[string][]byte
	// kept says where in files each folder is. Folders with the same content are kept once.
	kept      map[string]string
	byContent map[[sha256.Size]byte]string
	errs      []error
}

// take keeps a whole module or nothing of it. With inPlace it keeps its own path, which an error has named.
func (r *moduleReader) take(dir string, inPlace bool) {
	if _, seen := r.kept[dir]; seen {
		return
	}
	r.kept[dir] = ""
	target := path.Join(plan.ModulesFolder, dir)
	files, err := r.read(dir)
	if err != nil {
		r.errs = append(r.errs, fmt.Errorf("%s: %w", target, err))
		return
	}
	hash, size := sha256.New(), 0
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, _ = fmt.Fprintf(hash, "%s\x00%s\x00", name, files[name])
		size += len(files[name])
	}
	content := [sha256.Size]byte(hash.Sum(nil))
	switch same := r.byContent[content]; {
	case same != "" && !inPlace:
		r.kept[dir] = same
	case size > r.left:
		r.errs = append(r.errs, fmt.Errorf("%s: %w", target, errTooMuchSource))
	default:
		r.kept[dir], r.byContent[content], r.left = target, target, r.left-size
		for name, text := range files {
			r.files[path.Join(target, name)] = text
		}
	}
}

var errTooMuchSource = errors.New("the modules' source is past the limit of 8 MB")

func (r *moduleReader) read(dir string) (map[string][]byte, error) {
	entries, err := fs.ReadDir(r.modules, dir)
	if err != nil {
		return nil, err
	}
	files, size := map[string][]byte{}, int64(0)
	for _, entry := range entries {
		if extension := path.Ext(strings.TrimSuffix(entry.Name(), ".json")); extension != ".tf" && extension != ".tofu" {
			continue
		}
		// A link may lead to any file of the machine.
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if size += info.Size(); size > maxSourceBytes {
			return nil, errTooMuchSource
		}
		if files[entry.Name()], err = fs.ReadFile(r.modules, path.Join(dir, entry.Name())); err != nil {
			return nil, err
		}
	}
	return files, nil
}
