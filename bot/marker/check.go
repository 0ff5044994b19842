package marker

import (
	"fmt"
	"net/url"
	"strconv"
)

// mostExternalIDBytes is a guess on the safe side: GitHub documents no limit.
const mostExternalIDBytes = 255

// Check is the record in a check run's external_id.
type Check struct {
	// Pulls are the pull requests that the commit heads, the one whose verdict is shown first.
	Pulls []Pull
	// GroupBase is set for a merge queue's commit, and is its parent. Target is the branch that it merges into.
	GroupBase, Target string
	// Since is when the bot began to look for this commit's plans, in Unix seconds.
	Since int64
	// Shown is the digest of what the run shows, and Request that of the command or click that asked for it.
	Shown, Request string
}

// Pull is what must be remembered of a pull request's runs, because GitHub stops telling it.
type Pull struct {
	Number int
	// Base is the digest of the base branch's name.
	Base string
	// Seen is the newest run seen so far, and Stale the newest that was made for another base.
	Seen, Stale int64
	// Planners name the workflows that have had a plan for this commit and base.
	Planners []string
}

const pullFormat = "%d.%d.%d.%s"

// String encodes the record, with as many of the pull requests, and then of their planners, as fit.
func (c Check) String() string {
	text := fmt.Sprintf("v=1&since=%d&shown=%s", c.Since, c.Shown)
	if c.Request != "" {
		text += "&request=" + c.Request
	}
	if c.GroupBase != "" {
		text += "&group=" + url.QueryEscape(c.GroupBase)
	}
	add := func(entry string) {
		if len(text)+len(entry) <= mostExternalIDBytes {
			text += entry
		}
	}
	if c.Target != "" {
		add("&target=" + url.QueryEscape(c.Target))
	}
	for _, pull := range c.Pulls {
		add("&pr=" + fmt.Sprintf(pullFormat, pull.Number, pull.Seen, pull.Stale, pull.Base))
	}
	for _, pull := range c.Pulls {
		for _, workflow := range pull.Planners {
			add(fmt.Sprintf("&%d=%s", pull.Number, workflow))
		}
	}
	return text
}

// ParseCheck reads a record. It is zero when the text is none.
func ParseCheck(externalID string) Check {
	values, err := url.ParseQuery(externalID)
	if err != nil || values.Get("v") != "1" {
		return Check{}
	}
	record := Check{GroupBase: values.Get("group"), Target: values.Get("target"), Shown: values.Get("shown"), Request: values.Get("request")}
	record.Since, _ = strconv.ParseInt(values.Get("since"), 10, 64)
	for _, entry := range values["pr"] {
		var pull Pull
		if _, err := fmt.Sscanf(entry, pullFormat, &pull.Number, &pull.Seen, &pull.Stale, &pull.Base); err == nil {
			pull.Planners = values[strconv.Itoa(pull.Number)]
			record.Pulls = append(record.Pulls, pull)
		}
	}
	return record
}
