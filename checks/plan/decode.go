package plan

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"
)

// decoder reads the output of terraform show -json, or a packed plan, in one pass.
type decoder struct {
	cursor
	*valueDecoder
	plan *Plan

	format string
	// sections are the known top-level keys that were seen.
	sections map[string]bool
	// complete is nil before Terraform 1.8, and for OpenTofu.
	complete *bool
	deferred bool
	// stored counts the managed objects in the prior state.
	stored int
}

func decode(text *objectReader, values *valueDecoder) (*Plan, error) {
	d := &decoder{valueDecoder: values, plan: &Plan{}, sections: map[string]bool{}}
	values.stop = d.fail
	d.start(&valueLimiter{Reader: text, cursor: &d.cursor})
	empty := true
	for name := range d.members() {
		empty = false
		d.section(string(name))
		text.isTerraforms = d.major() != "" && d.sections["format_version"]
	}
	if isAny(d.err, errValueSize, errParts) {
		_, _ = io.Copy(io.Discard, text.in) // If the whole file is too large, that is the better answer.
	}
	if empty && d.err == nil {
		return nil, errEmpty
	}
	if err := d.verdict(); err != nil {
		return nil, err
	}
	d.finish()
	return d.plan, nil
}

func (d *decoder) section(name string) {
	switch name {
	case "format_version":
		d.format = d.text()
	case "terraform_version":
		d.plan.Version = d.text()
	case "timestamp":
		d.plan.Time, _ = time.Parse(time.RFC3339, strings.Trim(string(d.raw()), `"`))
		return
	case "errored":
		d.plan.Failed = d.flag()
	case "complete":
		d.complete = new(d.flag())
	case "variables":
		d.variables()
	case "resource_changes":
		for range d.elements() {
			if change := d.change(); change != nil {
				d.plan.Changes = append(d.plan.Changes, change)
			}
		}
	case "deferred_changes":
		for range d.elements() {
			d.deferred = true
			d.skip()
		}
	case "prior_state":
		d.state()
	case "configuration":
		d.plan.Config = d.config()
	case packKey:
		d.packHeader()
	case "planned_values":
		d.plannedValues()
	case "output_changes":
		d.outputChanges()
	case "resource_drift":
		d.drift()
	case "applyable", "values", "lineage", "encrypted_data", "remote_plan_format":
		d.skip()
	default:
		d.skip()
		return
	}
	d.sections[name] = true
}

// verdict returns why the object cannot be taken as a plan, if so.
func (d *decoder) verdict() error {
	has, err := d.sections, d.err
	isPlan := has["resource_changes"] || has["planned_values"] || has[packKey]
	major := d.major()
	// The JSON library's errors, and its wrapping of ours, quote the input.
	ownErrors := []error{errNesting, errValueSize, errParts, errNewerPack, errRoot, errUnknownAction}
	own := slices.IndexFunc(ownErrors, func(target error) bool { return errors.Is(err, target) })
	switch {
	case major != "" && major != "0" && major != "1":
		return errNewer
	case own >= 0:
		return ownErrors[own]
	case errors.Is(err, errMalformed) && !isPlan && !has["format_version"]:
		return errOtherJSON
	case errors.Is(err, errMalformed):
		return errMalformed
	case isAny(err, io.ErrUnexpectedEOF, io.EOF):
		return errCutOff
	case err != nil && len(has) == 0:
		return errOtherText
	case err != nil:
		return errDamaged
	case has["encrypted_data"] || has["remote_plan_format"]:
		return errBinaryPlan
	case isPlan && major == "" && !has[packKey]:
		return errNoFormat
	case isPlan, major != "" && d.plan.Failed:
		return nil
	case has["lineage"], major != "" && (has["values"] || len(has) <= 2 && !has["configuration"]):
		return errState
	case major != "":
		return errMalformed
	default:
		return errOtherJSON
	}
}

func (d *decoder) major() string {
	major, _, _ := strings.Cut(d.format, ".")
	return major
}

func (d *decoder) variables() {
	d.plan.Variables = map[string]Value{}
	for name := range d.members() {
		key := string(name)
		var variable Value
		for field := range d.members() {
			switch string(field) {
			case "value":
				variable.raw = d.value(d.raw())
			case "unknown":
				variable.unknown = d.mask(d.raw())
			case "sensitive":
				variable.sensitive = d.mask(d.raw())
			default:
				d.skip()
			}
		}
		d.plan.Variables[key] = variable
	}
}

// valueLimiter stops the JSON decoder from buffering one endless value.
type valueLimiter struct {
	io.Reader
	cursor *cursor
}

func (r *valueLimiter) Read(p []byte) (int, error) {
	if len(r.cursor.json.UnreadBuffer()) >= maxValueBytes {
		return 0, errValueSize
	}
	return r.Reader.Read(p)
}
