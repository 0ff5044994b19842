package fakegithub

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Files maps paths to contents. As a change, it leaves all other paths alone.
// A content may also be [Deleted], or come from [Symlink], [Executable] or [Submodule].
type Files map[string]string

// Deleted is the content that removes a file.
const Deleted = modeMark + "000000"

// Symlink is the content of a symbolic link.
func Symlink(target string) string { return modeMark + modeSymlink + target }

// Executable is the content of a file with mode 755.
func Executable(content string) string { return modeMark + modeExecutable + content }

// Submodule is the content of a submodule at a commit.
func Submodule(sha string) string { return modeMark + modeSubmodule + sha }

const (
	modeMark       = "\x00mode " // starts a content that carries its mode
	modeFile       = "100644"
	modeExecutable = "100755"
	modeSymlink    = "120000"
	modeSubmodule  = "160000"
	modeTree       = "040000"
)

// node is a blob, a submodule or a tree, with the hash that git gives it. It never changes.
type node struct {
	mode    string
	sha     string
	content string
	entries []entry // of a tree, in git's order
}

type entry struct {
	name string
	*node
}

type commit struct {
	sha     string
	parent  *commit
	files   map[string]*node
	tree    *node
	message string
	author  string
	date    time.Time
}

func hashObject(kind, content string) string {
	sum := sha1.Sum(fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content))
	return hex.EncodeToString(sum[:])
}

func newLeaf(content string) *node {
	mode := modeFile
	if rest, marked := strings.CutPrefix(content, modeMark); marked {
		mode, content = rest[:len(modeFile)], rest[len(modeFile):]
	}
	if mode == modeSubmodule {
		return &node{mode: mode, sha: content, content: content}
	}
	return &node{mode: mode, sha: hashObject("blob", content), content: content}
}

// marked is the inverse of newLeaf.
func (n *node) marked() string {
	if n.mode == modeFile {
		return n.content
	}
	return modeMark + n.mode + n.content
}

func (n *node) kind() string {
	switch n.mode {
	case modeTree:
		return "tree"
	case modeSubmodule:
		return "commit"
	}
	return "blob"
}

// newTree builds the tree of files, and adds it and all that it holds to objects.
func newTree(files, objects map[string]*node) *node {
	// Git sorts a folder as if its name ended in a slash.
	children, folders := map[string]*node{}, map[string]map[string]*node{}
	for path, file := range files {
		folder, rest, nested := strings.Cut(path, "/")
		if !nested {
			children[path], objects[file.sha] = file, file
			continue
		}
		if folders[folder] == nil {
			folders[folder] = map[string]*node{}
		}
		folders[folder][rest] = file
	}
	for name, inside := range folders {
		children[name+"/"] = newTree(inside, objects)
	}

	tree := &node{mode: modeTree}
	var encoded strings.Builder
	for _, key := range slices.Sorted(maps.Keys(children)) {
		child := entry{strings.TrimSuffix(key, "/"), children[key]}
		sum, _ := hex.DecodeString(child.sha)
		fmt.Fprintf(&encoded, "%s %s\x00%s", strings.TrimPrefix(child.mode, "0"), child.name, sum)
		tree.entries = append(tree.entries, child)
	}
	tree.sha = hashObject("tree", encoded.String())
	objects[tree.sha] = tree
	return tree
}

// walk returns everything below a tree, each folder before what it holds, named by path.
func (n *node) walk(prefix string) []entry {
	var all []entry
	for _, e := range n.entries {
		all = append(all, entry{prefix + e.name, e.node})
		all = append(all, e.walk(prefix+e.name+"/")...)
	}
	return all
}

// at returns what a tree holds at a path, or nil.
func (n *node) at(path string) *node {
	if path == "" {
		return n
	}
	name, rest, _ := strings.Cut(path, "/")
	for _, e := range n.entries {
		if e.name == name {
			return e.at(rest)
		}
	}
	return nil
}

func (r *Repo) newCommit(parent *commit, author, message string, changes Files) *commit {
	c := &commit{parent: parent, files: map[string]*node{}, message: message, author: author, date: r.s.now()}
	if parent != nil {
		c.files = maps.Clone(parent.files)
	}
	for path, content := range changes {
		if content == Deleted {
			delete(c.files, path)
		} else {
			c.files[path] = newLeaf(content)
		}
	}
	c.tree = newTree(c.files, r.objects)
	c.sha = hashObject("commit", fmt.Sprint(c.tree.sha, r.s.nextID()))
	r.commits[c.sha] = c
	return c
}

func (c *commit) contents() Files {
	files := make(Files, len(c.files))
	for path, file := range c.files {
		files[path] = file.marked()
	}
	return files
}

// since returns the commits after an ancestor, oldest first.
func (c *commit) since(ancestor *commit) []*commit {
	var commits []*commit
	for ; c != nil && c != ancestor; c = c.parent {
		commits = append(commits, c)
	}
	slices.Reverse(commits)
	return commits
}

// mergeBase always finds a commit, as all of a repository's commits descend from its first.
func mergeBase(a, b *commit) *commit {
	history := a.since(nil)
	for !slices.Contains(history, b) {
		b = b.parent
	}
	return b
}

// Changes returns the change that turns one set of files into another.
func Changes(from, to Files) Files {
	changes := Files{}
	for path := range from {
		if _, kept := to[path]; !kept {
			changes[path] = Deleted
		}
	}
	for path, content := range to {
		if old, had := from[path]; !had || old != content {
			changes[path] = content
		}
	}
	return changes
}
