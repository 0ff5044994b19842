package templates

import (
	"io"
	"net/url"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/docs"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string       `json:"id"`
	ShortDescription sarifMessage `json:"shortDescription"`
	Help             sarifMessage `json:"help"`
}

type sarifMessage struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifInvocation struct {
	Successful    bool          `json:"executionSuccessful"`
	Notifications []sarifNotice `json:"toolExecutionNotifications"`
}

type sarifNotice struct {
	Level   string       `json:"level"`
	Message sarifMessage `json:"message"`
}

type sarifResult struct {
	RuleID string `json:"ruleId"`
	sarifNotice
	Locations    []sarifLocation    `json:"locations,omitempty"`
	Fingerprints map[string]string  `json:"partialFingerprints"`
	Suppressions []sarifSuppression `json:"suppressions,omitempty"`
}

type sarifSuppression struct {
	Kind string `json:"kind"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

var sarifLevels = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Notice: "note"}

// sarifText escapes the brackets that SARIF would read as a link.
var sarifText = strings.NewReplacer(`](`, `\](`)

// SARIF writes the report as SARIF 2.1.0.
func SARIF(w io.Writer, report *checks.Report, version string) error {
	run := sarifRun{
		Results: each(report.Findings, findingSARIF),
		Invocations: []sarifInvocation{{
			Successful: len(report.Problems) == 0,
			Notifications: each(report.Problems, func(problem finding.Text) sarifNotice {
				return sarifNotice{Level: "error", Message: sarifMessage{Text: sarifText.Replace(Plain(problem))}}
			}),
		}},
	}
	run.Tool.Driver = sarifDriver{Name: "steadyplan", Version: version, Rules: each(checks.Rules, func(r *rule.Rule) sarifRule {
		page, _ := docs.RulePage(r.ID)
		return sarifRule{ID: r.ID, ShortDescription: sarifMessage{Text: docs.RuleSummary(r.ID)}, Help: sarifMessage{Text: page, Markdown: page}}
	})}
	return encode(w, sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}

func findingSARIF(f finding.Finding) sarifResult {
	result := sarifResult{
		RuleID: f.Rule, Fingerprints: map[string]string{"steadyplan/v1": f.ID},
		sarifNotice: sarifNotice{Level: sarifLevels[f.Severity], Message: sarifMessage{Text: sarifText.Replace(FullMessage(f))}},
	}
	if f.Accepted != nil {
		result.Suppressions = []sarifSuppression{{Kind: "external"}}
	}
	if f.File != "" {
		var location sarifLocation
		location.Physical.Artifact.URI = (&url.URL{Path: f.File}).String()
		location.Physical.Region.StartLine = max(1, f.Line)
		result.Locations = []sarifLocation{location}
	}
	return result
}
