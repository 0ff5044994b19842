package main

import (
	"os"
	"strings"
	"testing"

	"steadyplan/tools/internal/plugin/plugintest"
)

func TestTheCommittedTableIsCurrent(t *testing.T) {
	var got strings.Builder
	if err := run([]string{plugintest.Program(t, "tls"), plugintest.Program(t, "google")}, &got); err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile("../../checks/provider/grant_google_families.go")
	if err != nil {
		t.Fatal(err)
	}
	if got.String() != string(want) {
		t.Error("grant_google_families.go is not what grantgen writes; see tools/README.md")
	}
}

func TestTheTargetIsNotOneOfItsParents(t *testing.T) {
	grant := attributes{"dataset_id": {Required: true}, "table_id": {Required: true}, "project": {Optional: true}}
	if got := targetArgument("bigquery_table", []string{"dataset_id", "project", "table_id"}, grant); got != "table_id" {
		t.Errorf("got %s", got)
	}
}

func TestANameThatUsersSetComesFirst(t *testing.T) {
	secret := attributes{"name": {Computed: true}, "secret_id": {Required: true}}
	if got := nameOn(secret, "secret_manager_secret", "secret"); got != "secret_id" {
		t.Errorf("got %s", got)
	}
}
