package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/finding"
)

// acceptedIDs are the values of --accept.
type acceptedIDs []string

func (a *acceptedIDs) String() string { return strings.Join(*a, ",") }
func (a *acceptedIDs) Type() string   { return "ID" }

func (a *acceptedIDs) Set(list string) error {
	for id := range strings.SplitSeq(strings.ToLower(list), ",") {
		if !regexp.MustCompile(`^[0-9a-f]{16}$`).MatchString(id) {
			return errors.New("an ID is the 16 hex digits that the report shows with a finding")
		}
		*a = append(*a, id)
	}
	return nil
}

// mark marks the findings as accepted. An ID that clears nothing is no error, since a pipeline may give one list to
// many roots, and its finding may be mended by now. Whatever it was meant for still blocks.
func (a *acceptedIDs) mark(report *checks.Report, stderr io.Writer) *checks.Report {
	for _, id := range *a {
		switch at := slices.IndexFunc(report.Findings, func(f finding.Finding) bool { return f.ID == id }); {
		case at < 0:
			fmt.Fprintf(stderr, "steadyplan: --accept %s: there is no such finding. An ID changes when its finding does.\n", id)
		case report.Findings[at].ReportsFailure():
			fmt.Fprintf(stderr, "steadyplan: --accept %s: a failed plan cannot be accepted.\n", id)
		default:
			report.Findings[at].Accepted = &finding.Acceptance{}
		}
	}
	return report
}
