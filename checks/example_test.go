package checks_test

import (
	"os"
	"strings"
	"testing"

	"steadyplan/checks"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
)

var BucketGone = &rule.Rule{ID: "bucket-gone", Severity: finding.Warning, Run: findGoneBuckets}

func findGoneBuckets(in *rule.Input) []finding.Finding {
	var found []finding.Finding
	for _, change := range in.Plan.Changes {
		if change.Address.Type == "google_storage_bucket" && change.Deletes() && in.Matches.MovedTo(change) == nil {
			found = append(found, finding.Finding{
				Location:  in.Locate(change.Address),
				Addresses: []string{change.Address.String()},
				Summary:   finding.Textf("%s is destroyed.", finding.Code(change.Address.String())),
			})
		}
	}
	return found
}

func TestTheRuleInTheContributingGuide(t *testing.T) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile("../CONTRIBUTING.md"))), "```go\n")
	example, _, _ := strings.Cut(rest, "```")
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if example == "" || !strings.Contains(words(string(must(os.ReadFile("example_test.go")))), words(example)) {
		t.Error("the guide's rule is not the one in this file")
	}
	request := loadCase(t, "churn/data-loss-renamed-and-relocated").request()
	request.Rules = []*rule.Rule{BucketGone}
	if found := checks.Run(request).Findings; len(found) != 1 || found[0].Summary.String() != "google_storage_bucket.exports is destroyed." {
		t.Errorf("got %+v", found)
	}
}
