package templates

import (
	"encoding/json"
	"io"

	"steadyplan/checks"
	"steadyplan/checks/finding"
)

// The types here are the JSON report, which users' programs read: add fields, and never change or remove one.

type jsonReport struct {
	FormatVersion string        `json:"format_version"`
	Blocks        bool          `json:"blocks"`
	Plans         []jsonPlan    `json:"plans"`
	Modules       []jsonModule  `json:"modules,omitempty"`
	Findings      []jsonFinding `json:"findings"`
	Problems      []string      `json:"problems"`
	Notes         []string      `json:"notes"`
}

type jsonPlan struct {
	Root       string `json:"root"`
	Label      string `json:"label,omitempty"`
	Create     int    `json:"create"`
	Update     int    `json:"update"`
	Delete     int    `json:"delete"`
	Failed     bool   `json:"failed,omitempty"`
	Incomplete string `json:"incomplete,omitempty"`
}

type jsonFinding struct {
	ID        string           `json:"id"`
	Rule      string           `json:"rule"`
	Severity  finding.Severity `json:"severity"`
	Roots     []string         `json:"roots"`
	Labels    []string         `json:"labels,omitempty"`
	Addresses []string         `json:"addresses"`
	File      string           `json:"file,omitempty"`
	Line      int              `json:"line,omitempty"`
	Summary   string           `json:"summary"`
	Message   string           `json:"message"`
	Moves     []jsonMove       `json:"moves"`
	Keys      []string         `json:"keys,omitempty"`
	Access    []jsonAccess     `json:"access,omitempty"`
	Flags     []string         `json:"flags,omitempty"`
	Withheld  string           `json:"withheld,omitempty"`
	Evidence  []string         `json:"evidence,omitempty"`
	Fix       *jsonFix         `json:"fix,omitempty"`
}

type jsonMove struct {
	From string `json:"from"`
	To   string `json:"to"`
}

type jsonAccess struct {
	Who    string         `json:"who"`
	Role   string         `json:"role"`
	On     string         `json:"on"`
	Effect finding.Effect `json:"effect"`
}

type jsonFix struct {
	Title string `json:"title"`
	Patch string `json:"patch"`
}

// JSON writes the report for programs.
func JSON(w io.Writer, report *checks.Report) error {
	return encode(w, jsonReport{
		FormatVersion: "1",
		// A program that reads only this field must not pass what was not checked.
		Blocks: report.Blocks() || len(report.Problems) > 0,
		Plans: each(report.Plans, func(p checks.PlanSummary) jsonPlan {
			return jsonPlan{p.Root, p.Label, p.Create, p.Update, p.Delete, p.Failed, p.Incomplete}
		}),
		Modules:  each(report.Modules, moduleJSON),
		Findings: each(report.Findings, findingJSON),
		Problems: each(report.Problems, Plain),
		Notes:    each(report.Notes, Plain),
	})
}

func findingJSON(f finding.Finding) jsonFinding {
	out := jsonFinding{
		ID: f.ID, Rule: f.Rule, Severity: f.Severity, Roots: append([]string{}, f.Roots...), Labels: f.Labels,
		Addresses: append([]string{}, f.Addresses...), File: f.File, Line: f.Line,
		Summary: Plain(f.Summary), Message: fullMessage(f), Keys: f.Keys, Flags: f.Flags,
		Withheld: Printable(f.Withheld), Evidence: each(f.Evidence, Plain),
		Moves:  each(f.Moves, func(m finding.Move) jsonMove { return jsonMove(m) }),
		Access: each(f.Access, func(a finding.Access) jsonAccess { return jsonAccess(a) }),
	}
	if f.Fix != nil {
		out.Fix = &jsonFix{Title: f.Fix.Title, Patch: f.Fix.Patch}
	}
	return out
}

// fullMessage is for the formats that have one field for all that a reader must know.
func fullMessage(f finding.Finding) string {
	if len(f.Flags) == 0 {
		return Plain(f.Message())
	}
	return Plain(f.Message()) + " " + Printable(applyCommand(f))
}

// each never returns nil, so that an empty list is written as [].
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
