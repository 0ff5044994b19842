package plan

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
)

// entry is one file of a zip or folder.
type entry struct {
	path string
	info fs.FileInfo
	open func() (io.ReadCloser, error)
}

func (u unpacker) zip(r io.ReaderAt, size int64, origin string) ([]*Plan, error) {
	// The whole directory is read before its entries can be counted.
	directory := &allowance{maxDirectoryBytes, errEntries}
	archive, err := zip.NewReader(limitedReaderAt{r, directory}, size)
	switch {
	case errors.Is(err, errLimit):
		return nil, errEntries
	case errors.Is(err, zip.ErrInsecurePath):
		return nil, errLeaves
	case err != nil:
		return nil, errArchive
	case isBinaryPlan(archive):
		return nil, errBinaryPlan
	}
	directory.left = math.MaxInt64
	if u.zips++; u.zips > maxLayers {
		return nil, errWrapped
	}
	if err := u.entries.spend(len(archive.File)); err != nil {
		return nil, err
	}

	var entries []entry
	for _, file := range archive.File {
		// The declared size can be trusted, because archive/zip yields no more than that.
		if err := u.bytes.spend(int(min(file.UncompressedSize64, maxArchiveBytes+1))); err != nil {
			return nil, err
		}
		name := path.Clean(strings.ReplaceAll(file.Name, `\`, "/"))
		if path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../") {
			return nil, at(origin+"/"+name, errLeaves)
		}
		if !file.FileInfo().IsDir() && !slices.ContainsFunc(strings.Split(name, "/"), isToolFolder) {
			entries = append(entries, entry{path: name, info: file.FileInfo(), open: file.Open})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	return u.collection(entries, origin)
}

// isBinaryPlan tells Terraform's own zip from an artifact that merely holds a file named tfplan.
func isBinaryPlan(archive *zip.Reader) bool {
	var hasPlan, hasState bool
	for _, file := range archive.File {
		switch {
		case file.Name == "tfplan":
			hasPlan = true
		case file.Name == "tfstate", strings.HasPrefix(file.Name, "tfconfig/"):
			hasState = true
		}
	}
	return hasPlan && hasState
}

func folderEntries(fsys fs.FS) ([]entry, error) {
	var entries []entry
	err := fs.WalkDir(fsys, ".", func(name string, item fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case item.IsDir() && isToolFolder(item.Name()):
			return fs.SkipDir
		case item.IsDir():
			return nil
		}
		info, err := item.Info()
		entries = append(entries, entry{path: name, info: info, open: func() (io.ReadCloser, error) { return fsys.Open(name) }})
		return err
	})
	return entries, err
}

func isToolFolder(name string) bool {
	return name == ".git" || name == ".terraform" || name == "__MACOSX"
}

func (u unpacker) entry(e entry, origin string) ([]*Plan, error) {
	switch {
	case !e.info.Mode().IsRegular():
		return nil, errNotRegular
	case e.info.Size() > maxPlanBytes:
		return nil, errPlanSize
	}
	file, err := e.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if u.zips == 0 {
		return Read(file, origin) // Each file of a folder has limits of its own.
	}
	return u.stream(file, origin)
}
