package churn

import (
	"bytes"
	"errors"
	"slices"

	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

var errImport = errors.New("an import block goes by position")

// redirectImports points the import blocks of a plan's root at the addresses that their objects get.
func redirectImports(run *rule.Run, rewrites []*rekey.Rewrite, expect *verify.Expect) ([]finding.Edit, error) {
	imports := run.Head.Top.Module.Blocks("import")
	if len(imports) == 0 || len(rewrites) == 0 {
		return nil, nil
	}
	destination := verify.Destinations(run, expect)
	var edits []finding.Edit
	for _, block := range imports {
		at := source.ParsePath(block.Argument("to"))
		if at == nil {
			if namesRewritten(block, rewrites) {
				return nil, errImport
			}
			continue
		}
		to := expect.Address(run, at)
		if slices.Equal(to, at) {
			continue
		}
		// A block that has done its work stays with the object that it brought in, and must not fetch a removed one again.
		if change := run.ChangeAt(at); change != nil && change.Stays() && change.InState() {
			to = destination(change)
		}
		if to == nil || !block.Editable() {
			return nil, errImport
		}
		edits = append(edits, edit.Replace(block.Argument("to").Range(), to.String()))
	}
	return edits, nil
}

func namesRewritten(block *source.Block, rewrites []*rekey.Rewrite) bool {
	text := block.File.Bytes
	if !block.File.JSON {
		text = block.Range.SliceBytes(text)
	}
	return slices.ContainsFunc(rewrites, func(r *rekey.Rewrite) bool {
		names := r.Group.Names()
		if r.Renamed != nil {
			names = append(names, r.Renamed.RefName())
		}
		return slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(text, []byte(name)) })
	})
}
