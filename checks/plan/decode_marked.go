package plan

// The sections here are of no use to the rules, but pack must know their secrets to find the copies.

// outputs reads those of a state or of planned_values.
func (d *decoder) outputs() {
	for range d.members() {
		var output Value
		for name := range d.members() {
			switch string(name) {
			case "value":
				output.raw = d.value(d.raw())
			case "sensitive":
				output.sensitive = d.flag()
			default:
				d.skip()
			}
		}
		d.keepMarked(output)
	}
}

func (d *decoder) plannedValues() {
	for name := range d.members() {
		if string(name) == "outputs" {
			d.outputs()
		} else {
			d.skip()
		}
	}
}

func (d *decoder) outputChanges() {
	for range d.members() {
		var change Change
		d.difference(&change)
		d.keepMarked(change.Before, change.After)
	}
}

func (d *decoder) drift() {
	for range d.elements() {
		var change Change
		for name := range d.members() {
			if string(name) == "change" {
				d.difference(&change)
			} else {
				d.skip()
			}
		}
		d.keepMarked(change.Before, change.After)
	}
}

func (d *decoder) keepMarked(values ...Value) {
	for _, value := range values {
		if value.holdsMarked() {
			d.plan.MarkedElsewhere = append(d.plan.MarkedElsewhere, value)
		}
	}
}
