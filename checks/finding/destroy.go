package finding

// Destroy is an object that a plan deletes or replaces, whether or not a rule objects.
type Destroy struct {
	Address string
	// Name is the object's own name, if it has one that may be shown.
	Name     string
	Replaced bool
	// Deposed identifies an object left over from create_before_destroy, which shares its address with the current one.
	Deposed string
	// ForcedBy are the arguments that force a replacement. Reason gives any other cause, in a few words.
	ForcedBy []Forcing
	Reason   Text
	// Routine is set for a type that is replaced all the time, and HoldsData for one whose loss is for good.
	Routine, HoldsData bool
}

// Forcing is an argument whose change forces a replacement. Old and New are empty where they may not be shown.
type Forcing struct{ Argument, Old, New string }

// Values returns the old and the new value as words that follow the argument's name, or nothing if neither may be shown.
func (f Forcing) Values() Text {
	switch {
	case f.Old == "" && f.New == "":
		return nil
	case f.Old == "":
		return Textf("to %s", Code(f.New))
	case f.New == "":
		return Textf("from %s", Code(f.Old))
	default:
		return Textf("from %s to %s", Code(f.Old), Code(f.New))
	}
}
