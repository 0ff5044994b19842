package churn

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/refactor"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

var (
	errSomeInstances = errors.New("a removed block forgets every instance of a resource, and only some are handed over")
	errOwnRemoval    = errors.New("the removed block that destroys it cannot be made to forget it")
)

// refuse marks the transfers that no blocks can save, so that they do not stand in the way of the others.
func refuse(all []*transfer) {
	type resource struct {
		run   *rule.Run
		block string
	}
	byNew, byBlock, children := map[*plan.Change]*transfer{}, map[resource][]*transfer{}, map[*transfer][]*transfer{}
	for _, t := range all {
		key := resource{t.from, t.Old.Address.Block().String()}
		if byNew[t.New] = t; t.Old.Deletes() {
			byBlock[key] = append(byBlock[key], t)
		}
	}
	var refused []*transfer
	for _, t := range all {
		key := resource{t.from, t.Old.Address.Block().String()}
		if t.Old.Deletes() && (t.from.Head.Block(t.Old.Address) != nil || len(byBlock[key]) < rule.Shared(t.from, countObjects)[key.block]) {
			t.refusal = errSomeInstances
		} else if !t.New.Importing {
			t.refusal = t.noImportID
			for _, parent := range t.to.Matches.Prerequisites(t.New) {
				if byNew[parent] != nil {
					children[byNew[parent]] = append(children[byNew[parent]], t)
				} else if t.refusal == nil {
					t.refusal = verify.NeedsParent(t.New, parent)
				}
			}
		}
		if t.refusal != nil {
			refused = append(refused, t)
		}
	}
	for i := 0; i < len(refused); i++ {
		t := refused[i]
		key := resource{t.from, t.Old.Address.Block().String()}
		for _, other := range slices.Concat(children[t], byBlock[key]) {
			if other.refusal == nil {
				other.refusal, refused = t.refusal, append(refused, other)
			}
		}
		delete(byBlock, key)
	}
}

// objectCounts says how many objects the state has for each resource and module call, by address without keys.
type objectCounts map[string]int

func countObjects(run *rule.Run) objectCounts {
	counts := objectCounts{}
	for _, change := range run.Plan.Changes {
		if change.InState() && !change.Actions.Forget() {
			counts.add(addrs.PathOf(change.Address))
		}
	}
	return counts
}

func (c objectCounts) add(at addrs.Path) {
	for depth := range at {
		c[at[:depth+1].Config()]++
	}
}

type handoversMended struct{}

// mendHandovers gives one fix to the handovers that need the same blocks, or each other's.
func mendHandovers(review *rule.Review) *handoversMended {
	open := slices.DeleteFunc(slices.Clone(rule.Overall(review, findCrossings).handovers), func(h *handover) bool {
		return h.refusal != nil || slices.ContainsFunc(h.runs(), func(run *rule.Run) bool { return run.Head == nil })
	})
	var groups [][]*handover
	var proposals []*verify.Proposal
	for _, group := range rule.Connected(open, (*handover).ties) {
		proposal, err := proposeHandover(review, group)
		if err == nil {
			groups, proposals = append(groups, group), append(proposals, proposal)
		}
		for _, h := range group {
			h.refusal = err
		}
	}
	fixes, errs := verify.Fixes(review, proposals)
	for i, group := range groups {
		for _, h := range group {
			h.remedy = remedy{fix: fixes[i], refusal: errs[i]}
		}
	}
	return &handoversMended{}
}

// ties are equal for the workspaces of a root, for the roots that share a block, and for an object and its parent.
func (h *handover) ties() []string {
	var ties []string
	if !h.transfers[0].crosses() {
		ties = append(ties, fmt.Sprint(h.location))
	}
	for _, t := range h.transfers {
		ties = append(ties, t.from.Head.Home+"\x00"+t.Old.Address.Block().String())
		if t.New.Importing {
			continue
		}
		for _, change := range append(t.to.Matches.Prerequisites(t.New), t.New) {
			ties = append(ties, t.to.Head.Home+"\x00"+change.Address.Block().String())
		}
	}
	return ties
}

// handoverWriter collects the blocks of one fix.
type handoverWriter struct {
	review *rule.Review
	edits  []finding.Edit
	// written holds each block once for each root, whose workspaces may all ask for it.
	written map[[2]string]bool
	anchors map[*source.Block]finding.Edit
	// appended are the blocks for the end of each file, which files has in order.
	appended map[string]string
	files    []string
}

func proposeHandover(review *rule.Review, group []*handover) (*verify.Proposal, error) {
	w := &handoverWriter{review: review, written: map[[2]string]bool{}, anchors: map[*source.Block]finding.Edit{}, appended: map[string]string{}}
	expect := verify.Expect{Forget: map[*plan.Change]bool{}, Imports: map[*plan.Change]*plan.Change{}}
	forgotten := map[*rule.Run]objectCounts{}
	var all []*transfer
	for _, h := range group {
		all = append(all, h.transfers...)
	}
	for _, t := range all {
		if t.Old.Deletes() {
			if expect.Forget[t.Old] = true; forgotten[t.from] == nil {
				forgotten[t.from] = objectCounts{}
			}
			forgotten[t.from].add(addrs.PathOf(t.Old.Address))
		}
	}
	for _, t := range all {
		if t.Old.Deletes() {
			if err := w.forget(t, forgotten[t.from]); err != nil {
				return nil, err
			}
		}
		if !t.New.Importing {
			expect.Imports[t.New] = t.Old
			w.write(t.to, refactor.ImportBlock(t.New.Address, t.importID), t.New.Address, freeName(t.to.Head, "imports"))
		}
	}
	for _, name := range w.files {
		w.edits = append(w.edits, edit.AppendTo(review.HeadRepo, name, w.appended[name]))
	}
	edits, err := edit.Merge(&finding.Fix{Edits: w.edits})
	title := "Hand over with removed and import blocks"
	if len(expect.Imports) == 0 {
		title = "Forget with a removed block, and do not destroy"
	} else if len(expect.Forget) == 0 {
		title = "Import, and do not create"
	}
	return &verify.Proposal{Title: title, Edits: edits, Expect: expect}, err
}

// forget names the outermost call that is gone with nothing else in it, or else the resource.
func (w *handoverWriter) forget(t *transfer, forgotten objectCounts) error {
	if removal := removalOf(t.from, t.Old); removal != nil {
		return w.stopDestroying(removal)
	}
	at := addrs.PathOf(t.Old.Address)
	for depth := len(t.from.Head.Blocks(at)); depth < len(at); depth++ {
		if name := at[:depth+1].Config(); forgotten[name] == rule.Shared(t.from, countObjects)[name] {
			at = at[:depth+1]
			break
		}
	}
	var above addrs.Address
	if !t.crosses() {
		above = t.New.Address
	}
	// Where it can, the block takes the place of what it names.
	name := freeName(t.from.Head, "removed")
	if former := t.from.Base.Blocks(at[:1]); len(former) > 0 && isOwnFile(t.from.Head, w.review.HeadRepo.File(former[0].File.Path)) {
		name = former[0].File.Path
	}
	w.write(t.from, refactor.RemovedBlock(at), above, name)
	return nil
}

// stopDestroying corrects the author's own removed block.
func (w *handoverWriter) stopDestroying(removal *source.Block) error {
	if !removal.Editable() || len(removal.Nested("provisioner")) > 0 {
		return errOwnRemoval
	}
	key := [2]string{removal.File.Path, removal.Range.String()}
	if w.written[key] {
		return nil
	}
	w.written[key] = true
	var edits []finding.Edit
	switch destroy, lifecycle := removal.Lifecycle("destroy"), removal.Nested("lifecycle"); {
	case destroy != nil && !source.IsTrue(destroy.Expr):
		return finding.ErrStale
	case destroy != nil:
		edits = []finding.Edit{edit.Replace(destroy.Expr.Range(), "false")}
	case len(lifecycle) > 0:
		edits = edit.Into(removal.File, lifecycle[0], "    destroy = false\n")
	default:
		edits = edit.Into(removal.File, removal.Syntax, "\n  lifecycle {\n    destroy = false\n  }\n")
	}
	edits, err := edit.Tidy(w.review.HeadRepo, edits)
	w.edits = append(w.edits, edits...)
	return err
}

// write puts a block into a root: above the one that leads to an address or, where the root has none to edit, at the end of a file.
func (w *handoverWriter) write(run *rule.Run, text string, above addrs.Address, file string) {
	key := [2]string{run.Head.Home, text}
	if w.written[key] {
		return
	}
	w.written[key] = true
	block := run.Head.Top.Module.Block(addrs.PathOf(above)[0].Name)
	switch {
	case block != nil && isOwnFile(run.Head, block.File):
		if _, known := w.anchors[block]; !known {
			w.anchors[block] = edit.Above(block, "")
		}
		e := w.anchors[block]
		e.Text = text + e.Text
		w.edits = append(w.edits, e)
	case w.appended[file] == "":
		w.appended[file], w.files = text, append(w.files, file)
	default:
		w.appended[file] += "\n" + text
	}
}

// isOwnFile leaves out the files that a Terragrunt unit has from its module, and those that the plan's tool does not read.
func isOwnFile(root *source.Root, file *source.File) bool {
	return file != nil && !file.JSON && !file.Broken && !file.ReadOnly && path.Dir(file.Path) == root.Home && slices.Contains(root.Top.Module.Files, file)
}

// freeName returns a file of the root to add to. In a Terragrunt unit it must not take the name of one in the module.
func freeName(root *source.Root, stem string) string {
	for slices.ContainsFunc(root.Top.Module.Files, func(file *source.File) bool {
		return (path.Base(file.Path) == stem+".tf" || path.Base(file.Path) == stem+".tofu") && (path.Ext(file.Path) != ".tf" || !isOwnFile(root, file))
	}) {
		stem += "_unit"
	}
	return path.Join(root.Home, stem+".tf")
}
