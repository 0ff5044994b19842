// Package plan reads and packs Terraform and OpenTofu plans.
//
// It is part of the steadyplan program and is no public API.
package plan

import (
	"fmt"
	"slices"
	"time"

	"steadyplan/checks/addrs"

	tfjson "github.com/hashicorp/terraform-json"
)

// Plan is one run of terraform plan, failed or not.
type Plan struct {
	// Origin says where the plan was found: a path, or an artifact's name and the path inside it.
	Origin string
	// Root is the root module's folder in the repository, or empty when nobody named it.
	Root string
	// Label tells apart the plans of one root, such as its workspaces.
	Label string
	// VarFiles are the -var-file arguments, relative to the root.
	VarFiles []string

	Version  string
	OpenTofu bool
	Time     time.Time
	Packed   bool
	// HoldsSecrets is set when marked values are in the file in clear text.
	HoldsSecrets bool
	// Incomplete says why the plan does not cover its root ("targeted", "refresh-only", "deferred", "destroy"), or is empty.
	Incomplete string
	// CoverageGuessed is set when Incomplete, empty or not, rests on the configuration's JSON alone. The source knows better.
	CoverageGuessed bool

	// Failed is set for a failed plan's log and for a saved plan with errored: true.
	Failed bool
	// Diagnostics are the distinct errors of a failed plan's log.
	Diagnostics []Diagnostic
	// Downloaded holds the Terraform files of downloaded modules, and their manifest, by path from the root.
	Downloaded map[string][]byte
	// Written returns the texts that the repository holds for this root, which are no secret to its readers.
	// It may be nil. Only package pack calls it.
	Written func() map[string]bool

	Changes []*Change
	// DataSources are those that were read while planning, which Changes leaves out.
	DataSources []DataSource
	// Variables are the root module's inputs.
	Variables map[string]Value
	// MarkedElsewhere are the outputs and drifted objects that hold marked values. Only package pack looks at them.
	MarkedElsewhere []Value
	// Config is nil for a log. None of its pointers is nil, but for CountExpression and ForEachExpression.
	Config *tfjson.Config
}

// Diagnostic is one of Terraform's errors. Those of a Plan are Safe: they quote no value.
type Diagnostic struct {
	Summary string
	Detail  string
	// Address is the resource or module instance that the error is about, if it names one.
	Address string
	// File is relative to the root, and empty when the error has no location.
	File    string
	Line    int
	EndLine int
	// Context is the enclosing block, such as `resource "a" "b"`.
	Context string
}

// DataSource is the result of reading one data source instance.
type DataSource struct {
	Address addrs.Address
	Value   Value
}

// Change is what the plan does to one instance.
type Change struct {
	Address addrs.Address
	// Previous is the address in the state, when a move took effect.
	Previous *addrs.Address
	// Deposed identifies an object left over from create_before_destroy, which shares its address with the current one.
	Deposed string
	// Provider is the provider's short name, such as aws or google-beta.
	Provider  string
	Actions   tfjson.Actions
	Reason    tfjson.ActionReason
	Importing bool
	Before    Value
	After     Value
	// ReplacePaths are the attributes that force a replacement, in the dotted form that Value.At takes.
	ReplacePaths []string
}

// StateAddress is where the object is before the apply, and so what a new moved block must start from.
func (c *Change) StateAddress() addrs.Address {
	if c.Previous != nil {
		return *c.Previous
	}
	return c.Address
}

// Creates reports whether a new object is made, alone or as a replacement.
func (c *Change) Creates() bool { return slices.Contains(c.Actions, tfjson.ActionCreate) }

// Deletes reports whether the old object is destroyed, alone or as a replacement.
func (c *Change) Deletes() bool { return slices.Contains(c.Actions, tfjson.ActionDelete) }

// Counts are a plan's totals. A replacement counts under both Create and Delete.
type Counts struct{ Create, Update, Delete int }

// Counts adds up the changes.
func (p *Plan) Counts() Counts {
	var counts Counts
	for _, change := range p.Changes {
		if change.Creates() {
			counts.Create++
		}
		if change.Deletes() {
			counts.Delete++
		}
		if change.Actions.Update() {
			counts.Update++
		}
	}
	return counts
}

// AtLeast reports whether the plan was made by that version or a later one. A plan that names none counts as recent.
func (p *Plan) AtLeast(major, minor int) bool {
	var gotMajor, gotMinor int
	if _, err := fmt.Sscanf(p.Version, "%d.%d", &gotMajor, &gotMinor); err != nil {
		return true
	}
	return gotMajor > major || gotMajor == major && gotMinor >= minor
}

// Stays reports whether the configuration declares the change's address.
func (c *Change) Stays() bool { return c.Deposed == "" && !c.Actions.Delete() && !c.Actions.Forget() }

// InState reports whether the state has a current object for the change.
func (c *Change) InState() bool {
	return !c.Address.Data && c.Deposed == "" && !c.Importing && !c.Actions.Create()
}
