package churn_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks"
	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// BenchmarkShiftFix finds, writes and verifies the fix for a list of 10,000 buckets that loses its first entry.
func BenchmarkShiftFix(b *testing.B) {
	const count = 10_000
	bucket := func(i int) plan.Value {
		return plan.NewValue(map[string]any{"name": fmt.Sprint("bucket-", i), "location": "EU"}, nil, nil)
	}
	p := &plan.Plan{Root: "."}
	var names strings.Builder
	for i := range count {
		change := &plan.Change{
			Address: addrs.Address{Type: "google_storage_bucket", Name: "this", Key: addrs.IndexKey(i)},
			Actions: tfjson.Actions{tfjson.ActionDelete}, Before: bucket(i),
		}
		if i < count-1 {
			change.Actions, change.After, change.ReplacePaths = append(change.Actions, tfjson.ActionCreate), bucket(i+1), []string{"name"}
			fmt.Fprintf(&names, "    \"bucket-%d\",\n", i+1)
		}
		p.Changes = append(p.Changes, change)
	}
	head := fstest.MapFS{"main.tf": {Data: []byte("locals {\n  names = [\n" + names.String() + `  ]
}

resource "google_storage_bucket" "this" {
  count = length(local.names)

  name     = local.names[count.index]
  location = "EU"
}

output "names" {
  value = google_storage_bucket.this[*].name
}
`)}}
	for b.Loop() {
		if findings := review(b, checks.Request{Plans: []*plan.Plan{p}, Head: head}); len(findings) != 1 || findings[0].Fix == nil {
			b.Fatalf("got %d findings, want one with a fix", len(findings))
		}
	}
}
