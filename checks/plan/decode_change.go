package plan

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"steadyplan/checks/addrs"

	tfjson "github.com/hashicorp/terraform-json"
)

// location gathers the fields that say which instance an object is about.
type location struct {
	address, module string
	index           any
}

// take reads the member if it is one of those.
func (l *location) take(d *decoder, name []byte) bool {
	switch string(name) {
	case "address":
		l.address = d.text()
	case "module_address":
		l.module = d.word()
	case "index":
		l.index = scalar(d.raw())
	default:
		return false
	}
	return true
}

// resolve adds the module and key, which Terraform 0.12 leaves out of some addresses.
func (l *location) resolve() (addrs.Address, error) {
	address, err := addrs.ParseAddress(l.address)
	if err == nil && len(address.Module) == 0 && l.module != "" {
		address.Module, err = addrs.ParseModulePath(l.module)
	}
	switch index := l.index.(type) {
	case string:
		address.Key = addrs.NameKey(index)
	case json.Number:
		if position, err := strconv.Atoi(index.String()); err == nil && position >= 0 {
			address.Key = addrs.IndexKey(position)
		}
	}
	return address, err
}

// word reads a string that many changes have in common.
func (d *decoder) word() string {
	if !d.expect('"') {
		return ""
	}
	d.weigh(1)
	d.unquoted = appendUnquoted(d.unquoted[:0], d.raw())
	return d.intern(d.unquoted)
}

// change returns nil for an ephemeral resource, which OpenTofu lists although it is never stored.
func (d *decoder) change() *Change {
	d.weigh(heavyPart)
	change := &Change{}
	var where location
	var previous, mode string
	for name := range d.members() {
		switch string(name) {
		case "mode":
			mode = d.word()
		case "previous_address":
			previous = d.text()
		case "deposed":
			change.Deposed = d.text()
		case "provider_name":
			change.Provider = d.provider(d.word())
		case "action_reason":
			change.Reason = tfjson.ActionReason(d.word())
		case "change":
			d.difference(change)
		default:
			if !where.take(d, name) {
				d.skip()
			}
		}
	}
	if mode == "ephemeral" {
		return nil
	}
	var err error
	if change.Address, err = where.resolve(); err == nil && previous != "" && previous != where.address {
		change.Previous = &addrs.Address{}
		*change.Previous, err = addrs.ParseAddress(previous)
	}
	if err != nil || len(change.Actions) == 0 {
		d.fail(errMalformed)
	}
	return change
}

// provider shortens registry.terraform.io/hashicorp/aws, and Terraform 0.12's aws.alias.
func (d *decoder) provider(full string) string {
	if strings.HasPrefix(full, "registry.opentofu.org/") {
		d.plan.OpenTofu = true
	}
	short, _, _ := strings.Cut(strings.TrimPrefix(full[strings.LastIndexByte(full, '/')+1:], "provider."), ".")
	return short
}

func (d *decoder) difference(change *Change) {
	for name := range d.members() {
		switch string(name) {
		case "actions":
			for range d.elements() {
				change.Actions = append(change.Actions, d.action())
			}
		case "before":
			change.Before.raw = d.value(d.raw())
		case "after":
			change.After.raw = d.value(d.raw())
		case "after_unknown":
			change.After.unknown = d.mask(d.raw())
		case "before_sensitive":
			change.Before.sensitive = d.mask(d.raw())
		case "after_sensitive":
			change.After.sensitive = d.mask(d.raw())
		case "importing":
			change.Importing = d.peek() != 'n'
			d.skip()
		case "replace_paths":
			paths, _ := d.value(d.raw()).([]any)
			for _, path := range paths {
				change.ReplacePaths = append(change.ReplacePaths, dotted(path))
			}
		default:
			d.skip()
		}
	}
}

// action refuses what it does not know, since that might destroy something.
func (d *decoder) action() tfjson.Action {
	action := tfjson.Action(d.word())
	switch action {
	case tfjson.ActionNoop, tfjson.ActionCreate, tfjson.ActionRead, tfjson.ActionUpdate, tfjson.ActionDelete, tfjson.ActionForget:
	case "open": // Of an ephemeral resource.
	default:
		d.fail(errUnknownAction)
	}
	return action
}

func dotted(path any) string {
	steps, isList := path.([]any)
	if !isList {
		steps = []any{path}
	}
	parts := make([]string, len(steps))
	for i, step := range steps {
		parts[i], _ = Value{raw: step}.Scalar()
	}
	return strings.Join(parts, ".")
}

func (d *decoder) state() {
	for name := range d.members() {
		if string(name) != "values" {
			d.skip()
			continue
		}
		for name := range d.members() {
			switch string(name) {
			case "root_module":
				d.stateModule()
			case "outputs":
				d.outputs()
			default:
				d.skip()
			}
		}
	}
}

func (d *decoder) stateModule() {
	var module string
	var sources [][]byte
	for name := range d.members() {
		switch string(name) {
		case "address":
			module = d.text()
		case "resources":
			for range d.elements() {
				// Managed objects are in resource_changes too, so they are only counted.
				if text := d.raw(); bytes.Contains(text, []byte(`"data"`)) {
					sources = append(sources, bytes.Clone(text))
				} else {
					d.stored++
				}
			}
		case "child_modules":
			for range d.elements() {
				d.stateModule()
			}
		default:
			d.skip()
		}
	}
	inner := &decoder{valueDecoder: d.valueDecoder}
	for _, text := range sources {
		inner.startOn(text)
		if source := inner.stateObject(module); source.Address.Data {
			d.plan.DataSources = append(d.plan.DataSources, source)
		} else {
			d.stored++
		}
		d.fail(inner.err)
	}
}

func (d *decoder) stateObject(module string) DataSource {
	var object DataSource
	var mode string
	where := location{module: module}
	for name := range d.members() {
		switch string(name) {
		case "mode":
			mode = d.word()
		case "values":
			object.Value.raw = d.value(d.raw())
		case "sensitive_values":
			object.Value.sensitive = d.mask(d.raw())
		default:
			if !where.take(d, name) {
				d.skip()
			}
		}
	}
	var err error
	if object.Address, err = where.resolve(); err != nil {
		d.fail(errMalformed)
	}
	object.Address.Data = mode == "data"
	return object
}
