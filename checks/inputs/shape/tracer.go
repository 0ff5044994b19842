package shape

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

const (
	// A value weighs one for each element in it, and one for every bytesPerWeight of text.
	maxWeight      = 1 << 20
	bytesPerWeight = 16
	// Past maxSteps or maxDepth, values are unknown and Terraform's errors stand as they are.
	maxSteps = 1 << 21
	maxDepth = 4096
)

// tracer is one evaluation of a root.
type tracer struct {
	expected Expected
	root     *source.Root
	top      *frame
	// literalOnly leaves resources unknown, which spares converting a large plan's values.
	literalOnly bool

	mismatches []*Mismatch
	drops      []Drop
	seen       map[[2]hcl.Range]bool
	fits       map[hcl.Range]fit
	// receivers are the modules that values are given to, by where they are given.
	receivers map[hcl.Range]*source.Scope
	// guarded is set while errors are caught, and failed once there was one.
	guarded, failed bool
	unexplained     bool
	steps, depth    int
}

// fit sums up the inputs that met one demand.
type fit struct {
	count int
	kind  Kind
}

func newTracer(root *source.Root, expected Expected) *tracer {
	t := &tracer{
		expected: expected, root: root,
		seen: map[[2]hcl.Range]bool{}, fits: map[hcl.Range]fit{}, receivers: map[hcl.Range]*source.Scope{},
	}
	t.top = newFrame(t, root.Top, env{})
	return t
}

func (t *tracer) spent() bool { return t.steps > maxSteps }

// attempt runs work with its errors caught, and reports whether there were none.
func (t *tracer) attempt(work func() *locatedValue) (*locatedValue, bool) {
	guarded, failed := t.guarded, t.failed
	defer func() { t.guarded, t.failed = guarded, failed }()
	t.guarded, t.failed = true, false
	return work(), !t.failed
}

// met notes that a value passed a demand.
func (t *tracer) met(value *locatedValue, demand hcl.Range) {
	if value.isInput() && value.value.IsKnown() {
		t.fits[demand] = fit{count: t.fits[demand].count + 1, kind: value.kind()}
	}
}

// fail notes an error that no input is to blame for.
func (t *tracer) fail() *locatedValue {
	t.failed, t.unexplained = true, t.unexplained || !t.guarded
	return unknown()
}

// reject notes that an expression fails on a value. Where a variable's type settles what the value is, the expression
// is the one at fault.
func (t *tracer) reject(value *locatedValue, need Constraint, demand hcl.Range, summaries ...string) *locatedValue {
	loose := value.declared == cty.DynamicPseudoType || value.isInput() && !value.declared.IsPrimitiveType() &&
		(value.kind() == Null || value.declared.IsMapType() && need.Attribute != "")
	if !loose || value.isKey {
		return t.fail()
	}
	scalar := need.Kind.Primitive() && value.kind() != List && value.kind() != Map
	return t.record(&Mismatch{
		value: value, Site: value.site, Constraint: need, Demand: demand, Reported: demand, Summaries: summaries,
		Exact: scalar && value.site != nil && value.site.isWhole(),
	})
}

func (t *tracer) record(mismatch *Mismatch) *locatedValue {
	if t.guarded || mismatch.Site == nil || source.IsDownloaded(mismatch.Site.Range.Filename) {
		return t.fail()
	}
	if key := [2]hcl.Range{mismatch.Site.Range, mismatch.Demand}; !t.seen[key] {
		t.seen[key] = true
		mismatch.Found = mismatch.value.kind()
		t.mismatches = append(t.mismatches, mismatch)
	}
	return unknown()
}
