package provider

import (
	_ "embed" // For the table.
	"strings"
	"sync"
)

//go:embed singletons.tsv
var singletonTable string

// Singleton says that a resource type writes something which the cloud keeps once for each parent.
type Singleton struct {
	// What names the thing, such as "a bucket's notifications". Types that write the same thing share it.
	What string
	// Parent are the dotted paths that name the parent. There is none for what an account has once.
	Parent []string
	// Local is set when those name it only within the provider's account and region.
	Local bool
	// Refused is set when a second create fails, and does not overwrite.
	Refused bool
	// Inline names the argument that owns the thing, on a type that is much else besides.
	Inline string
	// Part is set for a type that owns one entry, and PartKey, if any, tells the entries apart.
	Part    bool
	PartKey string
	// Only, if set, limits the row to some objects.
	Only *Condition
	// Source is where the fact comes from. It is empty for one that was not checked.
	Source string
}

var singletons = sync.OnceValue(func() map[string][]*Singleton {
	byType := map[string][]*Singleton{}
	for line := range strings.Lines(singletonTable) {
		if columns := strings.Split(strings.TrimSpace(line), "\t"); line[0] != '#' {
			byType[columns[0]] = append(byType[columns[0]], parseSingleton(columns))
		}
	}
	return byType
})

func parseSingleton(columns []string) *Singleton {
	s := &Singleton{What: columns[1], Parent: column(columns, 2), Source: strings.Join(column(columns, 4), " ")}
	if columns[2] == "-" {
		s.Parent = OnlyChildOf(columns[0])
	}
	for _, trait := range column(columns, 3) {
		switch name, value, _ := strings.Cut(trait, "="); name {
		case "local":
			s.Local = true
		case "refused":
			s.Refused = true
		case "inline":
			s.Inline = value
		case "part":
			s.Part, s.PartKey = true, value
		default:
			s.Only = &Condition{Attribute: name, Value: value}
		}
	}
	return s
}

// SingletonsOf returns what a type writes that the cloud keeps once. Policies are left to GrantsOf.
func SingletonsOf(resourceType string) []*Singleton {
	if rows := singletons()[resourceType]; rows != nil {
		return rows
	}
	if parent := OnlyChildOf(resourceType); parent != nil && len(GrantsOf(resourceType)) == 0 {
		return []*Singleton{{What: "a parent's " + resourceType, Parent: parent, Local: true}}
	}
	return nil
}
