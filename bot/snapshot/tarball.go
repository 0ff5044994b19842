package snapshot

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"steadyplan/bot/hub"
	"steadyplan/checks/source"
)

const (
	// fewFiles are fetched singly: that is quicker than the tarball of a large repository.
	fewFiles = 6
	// mostGuessedBytes bounds the files that are kept in case HCL reads them. The others cost a request if it does.
	mostGuessedBytes     = 32 << 20
	mostGuessedFileBytes = 1 << 20
)

var dataExtensions = []string{".json", ".yaml", ".yml", ".tftpl", ".tpl", ".tmpl", ".csv", ".txt", ".hcl"}

var errTarballTooLarge = LimitError(fmt.Sprintf("the commit's tarball is larger than the limit of %d GB", mostTarballBytes>>30))

// prefetch reads from the commit's tarball what a review is likely to need.
func (s *Store) prefetch(snap *Snapshot) error {
	wanted, err := s.wanted(snap)
	if err != nil || len(wanted) <= fewFiles {
		return err
	}
	var pastLimit error
	err = s.clock.Retry(s.ctx, func() error {
		body, err := s.origin.Tarball(s.ctx, snap.commit)
		if err != nil {
			return err
		}
		defer func() { _ = body.Close() }()
		if err = s.unpack(body, wanted); errors.Is(err, errTarballTooLarge) {
			pastLimit, err = err, nil
		}
		return err
	})
	if hub.Limited(err) {
		return err
	}
	// The tarball only saves requests: what it did not bring is fetched singly.
	return pastLimit
}

// wanted returns the hashes, by path, of the Terraform files and likely data files that we do not have yet.
func (s *Store) wanted(snap *Snapshot) (map[string]string, error) {
	if snap.SourceBytes() > mostSourceBytes {
		return nil, LimitError(fmt.Sprintf("the Terraform source is larger than the limit of %d MB", mostSourceBytes>>20))
	}
	wanted, modules := map[string]string{}, map[string]bool{}
	var guessed int64
	for name, entry := range snap.entries {
		if source.IsConfig(name) {
			modules[path.Dir(name)] = true
		}
		if isSource(entry) {
			wanted[name] = entry.SHA
		}
	}
	files := snap.Files()
	for _, insideModules := range []bool{true, false} {
		for _, name := range files {
			entry := snap.entries[name]
			if slices.Contains(dataExtensions, path.Ext(name)) && wanted[name] == "" && isBeneath(name, modules) == insideModules &&
				entry.Size <= mostGuessedFileBytes && guessed+entry.Size <= mostGuessedBytes {
				wanted[name] = entry.SHA
				guessed += entry.Size
			}
		}
	}
	maps.DeleteFunc(wanted, func(_, sha string) bool { _, ok := s.have(sha); return ok })
	return wanted, nil
}

// SourceBytes is the size of the commit's Terraform source. It fetches nothing.
func (s *Snapshot) SourceBytes() (total int64) {
	for _, entry := range s.entries {
		if isSource(entry) {
			total += entry.Size
		}
	}
	return total
}

func isSource(entry hub.Entry) bool {
	isTerraform := source.IsConfig(entry.Path) || source.IsVarFile(entry.Path) || source.IsUnitFile(entry.Path)
	return entry.Size <= mostFileBytes && (isTerraform || entry.Mode == linkMode)
}

func isBeneath(name string, folders map[string]bool) bool {
	for name != "." {
		if name = path.Dir(name); folders[name] {
			return true
		}
	}
	return false
}

// unpack keeps the wanted files whose bytes match their hash. An author can hide or alter files with .gitattributes.
func (s *Store) unpack(body io.Reader, wanted map[string]string) error {
	unzipped, err := gzip.NewReader(body)
	if err != nil {
		return err
	}
	archive := tar.NewReader(unzipped)
	for size := int64(0); len(wanted) > 0; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		const headerBytes = 512
		if size += headerBytes + min(header.Size, mostTarballBytes); size > mostTarballBytes {
			return errTarballTooLarge
		}
		_, name, _ := strings.Cut(header.Name, "/")
		sha, ok := wanted[name]
		if !ok || header.Size > mostFileBytes {
			continue
		}
		data := []byte(header.Linkname)
		if header.Typeflag != tar.TypeSymlink {
			data = make([]byte, header.Size)
			if _, err := io.ReadFull(archive, data); err != nil {
				return err
			}
		}
		s.keep(sha, data)
		delete(wanted, name)
	}
	return nil
}
