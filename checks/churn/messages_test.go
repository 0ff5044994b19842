package churn_test

import (
	"strings"
	"testing"
)

func TestDetailsNameEachChangeOnce(t *testing.T) {
	for name, want := range map[string]string{
		"rename-module-unknown-names": "Only their addresses change: module.db is now module.orders_db. ",
		"moved-blocks-crossed":        `sends google_storage_bucket.b[0] to google_storage_bucket.b["bbb"], which is another object.`,
		"count-guarded-datasets":      "marts goes from [2] to [1]. google_bigquery_table.log shifts along.",
		"count-subnet-chain-aws":      "[2] is now [1], [3] is now [2]. aws_route_table_association.private shifts along.",
	} {
		if detail := recorded(t, name).findings()[0].Detail.String(); !strings.Contains(detail, want) {
			t.Errorf("%s: %q lacks %q", name, detail, want)
		}
	}
}
