// Package upgrade works out what a new version of a module does to users who change nothing else. There is no plan to
// go by, so it makes users up, lists the objects that each has under the base, and runs the head's moved blocks on them.
//
// It is part of the steadyplan program and is no public API.
package upgrade

import (
	"cmp"
	"slices"
	"sync"

	"steadyplan/checks/addrs"
	"steadyplan/checks/refactor"
	"steadyplan/checks/source"
)

// Comparison is one module, and those that it calls, in the base and in the head. It is not safe for concurrent use.
type Comparison struct {
	base, head *source.Root
	users      func() []*user
	readers    map[*source.Module]map[string][]string
}

// Compare takes the module as the root module of each commit.
func Compare(base, head *source.Root) *Comparison {
	c := &Comparison{base: base, head: head, readers: map[*source.Module]map[string][]string{}}
	c.users = sync.OnceValue(func() []*user {
		var users []*user
		for _, given := range makeUpUsers(base) {
			users = append(users, c.upgrade(given))
		}
		return users
	})
	return c
}

// Err says which limit has cut the comparison short, if one has.
func (c *Comparison) Err() error { return cmp.Or(c.base.Err(), c.head.Err()) }

// user is the upgrade as one made-up user meets it.
type user struct {
	*Comparison
	given      inputs
	base, head *source.Root
	fates      []*fate
	declared   []*object
	// keptIn and declaredIn hold those in each block, and in each call that leads to it.
	keptIn     map[string][]*fate
	declaredIn map[string][]*object
	// keeps are the blocks whose objects stay where they are, and creates those whose objects are all new.
	keeps, creates map[string]bool
}

// fate is what becomes of one of a user's objects.
type fate struct {
	user *user
	old  *object
	// at is its address after the moves, and missing the first step of that which the head does not declare, or -1.
	at      addrs.Path
	missing int
	// heir is what the head declares at that address or, for a lost object, in its stead. It may be nil.
	heir *object
	// contested is set for a lost object that could be one of several new ones.
	contested bool
}

func (f *fate) lost() bool { return f.missing >= 0 }

func (c *Comparison) upgrade(given inputs) *user {
	u := &user{Comparison: c, given: given, keeps: map[string]bool{}, creates: map[string]bool{}}
	u.base, u.head = c.base.With(c.base.Repo, source.Options{Inputs: given}), u.in(c.head.Repo)
	objects := objectsOf(u.base)
	u.declared = objectsOf(u.head)
	vacant, filled := map[string]*object{}, map[string]bool{}
	for _, o := range u.declared {
		vacant[o.at.String()] = o
	}
	var lost []*fate
	for i, landing := range refactor.Landings(u.head, pathsOf(objects)) {
		f := &fate{user: u, old: objects[i], at: landing.At, missing: missingStep(u.head, landing.At, objects[i].supposed)}
		// Two blocks whose conditions exclude each other may be merged, and then only supposed objects meet.
		if landing.Forgotten || f.lost() && (u.isTakenApart(f) || landing.Blocked && f.old.supposed) {
			continue
		}
		if u.fates = append(u.fates, f); f.lost() {
			lost = append(lost, f)
			continue
		}
		f.heir, filled[f.at.Config()] = vacant[f.at.String()], true
		u.keeps[f.at.Config()] = f.at.Config() == f.old.at.Config()
		delete(vacant, f.at.String())
	}
	fresh := slices.DeleteFunc(slices.Clone(u.declared), func(o *object) bool {
		return vacant[o.at.String()] == nil || o.supposed && filled[o.at.Config()]
	})
	u.pair(lost, fresh)
	for _, f := range lost {
		if f.heir != nil {
			filled[f.heir.at.Config()] = true
		}
	}
	for _, o := range fresh {
		u.creates[o.at.Config()] = !o.supposed && !filled[o.at.Config()]
	}
	u.index()
	return u
}

func (u *user) index() {
	u.keptIn, u.declaredIn = map[string][]*fate{}, map[string][]*object{}
	for _, f := range u.fates {
		for depth := 1; depth <= len(f.at) && !f.lost(); depth++ {
			u.keptIn[f.at[:depth].Config()] = append(u.keptIn[f.at[:depth].Config()], f)
		}
	}
	for _, o := range u.declared {
		for depth := 1; depth <= len(o.at); depth++ {
			u.declaredIn[o.at[:depth].Config()] = append(u.declaredIn[o.at[:depth].Config()], o)
		}
	}
}

// in opens the head, or an edited copy of it, with the user's inputs.
func (u *user) in(repo *source.Repo) *source.Root {
	return u.Comparison.head.With(repo, source.Options{Inputs: u.given})
}

// isTakenApart reports whether moved blocks take objects out of a downloaded module. What is left in it cannot be seen.
func (u *user) isTakenApart(f *fate) bool {
	if f.at.Last() != unseen {
		return false
	}
	call := f.at[:len(f.at)-1]
	for scope := range u.head.Modules() {
		for _, moved := range scope.Module.Blocks("moved") {
			if from := slices.Concat(scope.Path.Path(), source.ParsePath(moved.Argument("from"))); len(from) > len(call) && from[:len(call)].Config() == call.Config() {
				return true
			}
		}
	}
	return false
}

func pathsOf(objects []*object) []addrs.Path {
	paths := make([]addrs.Path, len(objects))
	for i, o := range objects {
		paths[i] = o.at
	}
	return paths
}

// firstFates calls visit for each object of the first user who has objects of its block: the one closest to the defaults.
func (c *Comparison) firstFates(visit func(f *fate, first bool)) {
	firstUser := map[string]*user{}
	for _, u := range c.users() {
		for _, f := range u.fates {
			block := f.old.at.Config()
			firstUser[block] = cmp.Or(firstUser[block], u)
			visit(f, firstUser[block] == u)
		}
	}
}

// Replacement is a resource whose objects keep their place in the state, and are replaced.
type Replacement struct {
	Block   *source.Block
	Forcing []Difference
	// ByDefault is set when a user who sets only what is required has the resource.
	ByDefault bool
}

// Replacements returns the resources in which an argument or block that forces replacement changes.
func (c *Comparison) Replacements() []Replacement {
	var found []Replacement
	seen := map[*source.Block]bool{}
	c.firstFates(func(f *fate, first bool) {
		if !first || f.lost() || f.heir == nil || seen[f.heir.block] || f.old.kind() != f.heir.kind() {
			return
		}
		if forcing := f.user.compare(f.old, f.heir).forcing; len(forcing) > 0 {
			seen[f.heir.block] = true
			found = append(found, Replacement{Block: f.heir.block, Forcing: forcing, ByDefault: f.user == c.users()[0] && !f.old.supposed})
		}
	})
	return found
}
