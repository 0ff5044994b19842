package main

import "testing"

func TestTheReasonForAFailedPlan(t *testing.T) {
	const (
		started    = `{"@level": "info", "@message": "Terraform 1.15.5"}` + "\n"
		diagnostic = `{"@level": "error", "@message": "Error: Invalid index", "diagnostic": {"detail": "No such\nkey."}}` + "\n"
		terragrunt = "\x1b[0;31mERROR \x1b[0m error occurred:\n\n  exit status 1\n"
	)
	for log, want := range map[string]string{
		started + diagnostic + terragrunt: "Error: Invalid index. No such key.",
		started + terragrunt:              "ERROR error occurred: exit status 1",
	} {
		if got := errorsIn([]byte(log)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
