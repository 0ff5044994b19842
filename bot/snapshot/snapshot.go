// Package snapshot presents a commit on GitHub as a file system, whose files are fetched in bulk when first read.
//
// It is part of the steadyplan program and is no public API.
package snapshot

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"steadyplan/bot/hub"
)

const (
	linkMode = "120000"
	mostHops = 40
)

// Snapshot is one commit's files. Links are followed as in a checkout, and submodules are empty folders.
type Snapshot struct {
	store  *Store
	commit string
	// entries holds files and links by path, and children the names in each folder.
	entries  map[string]hub.Entry
	children map[string][]string
	// submodules maps each one's path to its commit.
	submodules map[string]string
	prefetch   func() error
	links      func() map[string]string
}

// New returns the snapshot of a commit with these entries.
func (s *Store) New(commit string, entries []hub.Entry) *Snapshot {
	snap := &Snapshot{store: s, commit: commit, entries: map[string]hub.Entry{}, children: map[string][]string{".": nil}}
	snap.submodules = map[string]string{}
	for _, entry := range entries {
		if !fs.ValidPath(entry.Path) || entry.Path == "." {
			continue
		}
		if entry.Type == "commit" {
			snap.submodules[entry.Path] = entry.SHA
		}
		if entry.Type == "tree" || entry.Type == "commit" {
			snap.addFolder(entry.Path)
			continue
		}
		snap.entries[entry.Path] = entry
		snap.addChild(entry.Path)
	}
	for _, names := range snap.children {
		slices.Sort(names)
	}
	snap.prefetch = sync.OnceValue(func() error { return s.prefetch(snap) })
	snap.links = sync.OnceValue(snap.findLinks)
	return snap
}

func (s *Snapshot) addFolder(dir string) {
	if !s.isFolder(dir) {
		s.children[dir] = nil
		s.addChild(dir)
	}
}

func (s *Snapshot) addChild(name string) {
	dir := path.Dir(name)
	s.addFolder(dir)
	s.children[dir] = append(s.children[dir], path.Base(name))
}

func (s *Snapshot) isFolder(name string) bool {
	_, ok := s.children[name]
	return ok
}

// Files returns the paths of all files and links, in order.
func (s *Snapshot) Files() []string { return slices.Sorted(maps.Keys(s.entries)) }

// Changed returns the paths at which two snapshots differ, in order.
func (s *Snapshot) Changed(other *Snapshot) []string {
	var paths []string
	for _, pair := range [][2]*Snapshot{{s, other}, {other, s}} {
		for name, entry := range pair[0].entries {
			if pair[1].entries[name].SHA != entry.SHA {
				paths = append(paths, name)
			}
		}
		for name, commit := range pair[0].submodules {
			if pair[1].submodules[name] != commit {
				paths = append(paths, name)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Reverting returns the snapshot with the given paths as they are in another.
func (s *Snapshot) Reverting(paths []string, to *Snapshot) *Snapshot {
	entries := maps.Clone(s.entries)
	for _, name := range paths {
		if entry, ok := to.entries[name]; ok {
			entries[name] = entry
		} else {
			delete(entries, name)
		}
	}
	return s.store.New(to.commit, slices.Collect(maps.Values(entries)))
}

// Links maps each link that stays inside the repository to where it leads.
func (s *Snapshot) Links() map[string]string { return s.links() }

func (s *Snapshot) findLinks() map[string]string {
	links := map[string]string{}
	for name, entry := range s.entries {
		if entry.Mode == linkMode {
			if target, err := s.Resolve(name); err == nil {
				links[name] = target
			}
		}
	}
	return links
}

// Resolve returns the path with every link in it followed. What it names need not exist.
func (s *Snapshot) Resolve(name string) (string, error) {
	resolved, rest := ".", strings.Split(name, "/")
	for hops := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		entry := s.entries[next]
		if next == ".." {
			return "", leaves(name)
		}
		if entry.Mode != linkMode {
			resolved = next
			continue
		}
		if hops++; hops > mostHops {
			return "", fmt.Errorf("%s is a link that leads in a circle", name)
		}
		target, err := s.store.read(s, entry)
		if err != nil {
			return "", err
		}
		if path.IsAbs(string(target)) {
			return "", leaves(name)
		}
		rest = append(strings.Split(string(target), "/"), rest...)
	}
	return resolved, nil
}

func leaves(name string) error { return fmt.Errorf("%s is a link that leaves the repository", name) }
