// Package marker holds what the bot stores on GitHub: a mark on each comment, and a record on each check run.
// Open pull requests outlive a release, so both are versioned formats that later code must go on reading.
//
// It is part of the steadyplan program and is no public API.
package marker

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
)

// Kind says what a comment is for.
type Kind string

// The kinds of comment.
const (
	// Report is the one comment that is edited in place.
	Report Kind = "report"
	// Finding is a comment on a line.
	Finding Kind = "finding"
	// Reply answers a command or a click.
	Reply Kind = "reply"
)

// Comment is the mark on a comment's first line. Further down a comment may hold the author's text, so nothing there counts.
type Comment struct {
	Kind Kind `json:"-"`
	// Finding is the ID of what a comment on a line is about.
	Finding string `json:"finding,omitempty"`
	// Suggestion is the digest of the edit for which the comment's lines were chosen.
	Suggestion string `json:"suggestion,omitempty"`
	// Retired is set while the finding is gone or accepted.
	Retired bool `json:"retired,omitempty"`
	// To is the digest of the request that a reply answers.
	To       string      `json:"to,omitempty"`
	Accepted *Acceptance `json:"accepted,omitempty"`
	// Also has the further findings of the same command, without their By and Reason.
	Also []Acceptance `json:"also,omitempty"`
	// Errors is the digest of the commit and errors that a report shows. After is the newest comment that was written
	// before it showed them: IDs tell the order, which timestamps in whole seconds do not.
	Errors string `json:"errors,omitempty"`
	After  int64  `json:"after,omitempty"`
}

// Acceptances returns all that a reply records.
func (c Comment) Acceptances() []Acceptance {
	if c.Accepted == nil {
		return nil
	}
	all := []Acceptance{*c.Accepted}
	for _, record := range c.Also {
		record.By, record.Reason = c.Accepted.By, c.Accepted.Reason
		all = append(all, record)
	}
	return all
}

// Acceptance records that a writer cleared a finding.
type Acceptance struct {
	Finding string   `json:"finding"`
	By      string   `json:"by,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Rule    string   `json:"rule"`
	Roots   []string `json:"roots,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	// Addresses are left out when there are too many for a comment.
	Addresses []string `json:"addresses,omitempty"`
}

// String returns the mark as a line of Markdown that shows nothing. Base64 keeps users' text from closing it.
func (c Comment) String() string {
	data, _ := json.Marshal(c) // Plain values always encode.
	return fmt.Sprintf("<!-- steadyplan:v1:%s %s -->\n", c.Kind, base64.StdEncoding.EncodeToString(data))
}

var commentMark = regexp.MustCompile(`\A<!-- steadyplan:v1:([a-z]+) ([A-Za-z0-9+/=]+) -->`)

// ParseComment reads the mark that a comment starts with. It is zero when there is none.
func ParseComment(body string) Comment {
	match := commentMark.FindStringSubmatch(body)
	if match == nil {
		return Comment{}
	}
	mark := Comment{Kind: Kind(match[1])}
	if data, err := base64.StdEncoding.DecodeString(match[2]); err != nil || json.Unmarshal(data, &mark) != nil {
		return Comment{}
	}
	return mark
}

// Digest returns a short name for a text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
