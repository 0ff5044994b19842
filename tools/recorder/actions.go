package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// changes are what a plan does to each object.
type changes []struct {
	Address  string
	Previous string `json:"previous_address"`
	Change   struct {
		Actions   []string
		Importing *struct{}
	}
}

func readChanges(plan []byte) (changes, error) {
	var decoded struct {
		Changes changes `json:"resource_changes"`
	}
	if err := json.Unmarshal(plan, &decoded); err != nil {
		return nil, fmt.Errorf("read the plan: %w", err)
	}
	return decoded.Changes, nil
}

// with returns the addresses that have an action. A replacement has both "create" and "delete".
func (c changes) with(action string) []string {
	var addresses []string
	for _, object := range c {
		if slices.Contains(object.Change.Actions, action) {
			addresses = append(addresses, object.Address)
		}
	}
	return addresses
}

// String lists the objects that change, move or are imported, and then the totals that after_fix takes.
func (c changes) String() string {
	var text strings.Builder
	for _, object := range c {
		actions, note := strings.Join(object.Change.Actions, ","), ""
		switch {
		case object.Previous != "":
			note = " (moved from " + object.Previous + ")"
		case object.Change.Importing != nil:
			note = " (imported)"
		case actions == "no-op":
			continue
		}
		fmt.Fprintf(&text, "%-14s %s%s\n", actions, object.Address, note)
	}
	fmt.Fprintf(&text, "%d to create, %d to update, %d to delete", len(c.with("create")), len(c.with("update")), len(c.with("delete")))
	return text.String()
}

// errorsIn returns the errors of a failed plan's log, on one line.
// Where Terraform reported none, it crashed or Terragrunt never started it, and the reason is in the plain text.
func errorsIn(log []byte) string {
	var reported, plain []string
	for line := range bytes.Lines(log) {
		var entry struct {
			Level      string `json:"@level"`
			Message    string `json:"@message"`
			Diagnostic struct{ Detail string }
		}
		if json.Unmarshal(line, &entry) != nil {
			plain = append(plain, strings.Fields(colour.ReplaceAllString(string(line), ""))...)
		} else if entry.Level == "error" {
			reported = append(reported, strings.Fields(entry.Message+". "+entry.Diagnostic.Detail)...)
		}
	}
	if len(reported) == 0 {
		reported = plain
	}
	return strings.Join(reported, " ")
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)
