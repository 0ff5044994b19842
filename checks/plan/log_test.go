package plan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks/plan"
)

// textLogs are one failed plan, as it is printed in several settings.
func textLogs(t testing.TB) map[string][]byte {
	logs := map[string][]byte{}
	paths, _ := filepath.Glob("testdata/logs/*.log")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		logs[filepath.Base(path)] = data
	}
	if len(logs) == 0 {
		t.Fatal("found no logs")
	}
	return logs
}

var loggedErrors = []plan.Diagnostic{{
	Summary: "Iteration over non-iterable value", Detail: "A value of type string cannot be used as the collection in a 'for' expression.",
	File: "modules/access/roles.tf", Line: 13, EndLine: 13, Context: "locals",
}, {
	Summary: "Unsupported attribute", Detail: "Can't access attributes on a primitive-typed value (string).",
	File: "modules/access/roles.tf", Line: 14, EndLine: 14, Context: "locals",
}}

func prefixLines(prefix string, log []byte) []byte {
	return []byte(prefix + strings.ReplaceAll(string(log), "\n", "\n"+prefix))
}

func TestLogGivesEachErrorOnce(t *testing.T) {
	logs := textLogs(t)
	plain, colour := logs["human-no-color.log"], logs["human-colour.log"]
	logs["CRLF"] = bytes.ReplaceAll(colour, []byte("\n"), []byte("\r\n"))
	logs["gh run view"] = prefixLines("plan (prod)\tRun terraform plan\t2025-03-04T10:00:00.4260000Z ", plain)
	logs["GitLab"] = prefixLines("2025-03-04T10:00:00.426000Z 01O ", plain)
	logs["Jenkins"] = prefixLines("[2025-03-04T10:00:00.426Z] ", plain)
	logs["Terragrunt without colour"] = append(prefixLines("10:38:37.517 STDERR [envs/prod] tofu: ", plain), prefixLines("  ", plain)...)
	logs["the runner's own error"] = append(bytes.Clone(plain), "\n##[error]Process completed with exit code 1.\nError: Terraform exited with code 1.\n"...)
	logs["a warning first"] = append([]byte("Warning: Deprecated attribute\n\n  on main.tf line 3, in locals:\n   3: a = b\n\n"), plain...)
	logs["a warning cut off"] = append([]byte("  on main.tf line 3, in locals:\n   3: a = b\n\n"), plain...)
	logs["misread by Windows"] = []byte(strings.NewReplacer("│", "Γöé", "╷", "Γò╖", "╵", "Γò╡").Replace(string(colour)))
	for name, log := range logs {
		if diff := cmp.Diff(loggedErrors, plan.ParseLog(log)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestLogCutAtAnyLineInventsNoError(t *testing.T) {
	for name, log := range textLogs(t) {
		lines := bytes.SplitAfter(log, []byte("\n"))
		for cut := range lines {
			for _, part := range [][]byte{bytes.Join(lines[:cut], nil), bytes.Join(lines[cut:], nil)} {
				found, least := plan.ParseLog(part), 0
				for _, line := range []string{"line 13,", "line 14,"} {
					least += min(1, bytes.Count(part, []byte(line)))
				}
				if len(found) < least || len(found) > len(loggedErrors) {
					t.Errorf("%s cut at line %d gives %+v", name, cut, found)
				}
			}
		}
	}
}

func streamLine(severity, summary, detail string) string {
	line, _ := json.Marshal(map[string]any{"@level": severity, "diagnostic": map[string]any{
		"severity": severity, "summary": summary, "detail": detail, "address": `a.b["x"]`,
		"range": map[string]any{"filename": `modules\m\main.tf`, "start": map[string]int{"line": 2}, "end": map[string]int{"line": 4}},
	}})
	return string(line) + "\n"
}

func TestStreamGivesOnlyDistinctErrors(t *testing.T) {
	failure := streamLine("error", "Invalid index", "This value does not have any indices.")
	stream := streamLine("warning", "Deprecated", "") + failure + "2025-03-04T10:00:00Z " + failure +
		`{"@level":"error","@message":"Error: Invalid count argument","@module":"terra`
	want := []plan.Diagnostic{
		{Summary: "Invalid index", Detail: "This value does not have any indices.", Address: `a.b["x"]`, File: "modules/m/main.tf", Line: 2, EndLine: 4},
		{Summary: "Invalid count argument"},
	}
	if diff := cmp.Diff(want, plan.ParseLog([]byte(stream))); diff != "" {
		t.Error(diff)
	}
}

func TestWhatDidNotFailHasNoErrors(t *testing.T) {
	for _, log := range []string{
		"", streamLine("warning", "Deprecated", "Error: none"), `{"format_version":"1.2","note":"Error: none"}`,
		"  + input = <<-EOT\n        Error: a line of a value\n    EOT\n\nPlan: 1 to add, 0 to change, 0 to destroy.\n",
		"╷\n│ Warning: Check block assertion failed\n│ \n│ Error: part of the message\n╵\n",
	} {
		if found := plan.ParseLog([]byte(log)); len(found) > 0 {
			t.Errorf("%q gives %+v", log, found)
		}
	}
}

func TestSafeKeepsOnlyWhatIsKnown(t *testing.T) {
	for _, c := range []struct{ summary, detail, want string }{
		{`"name" ("hunter2") doesn't match regexp`, "", "…|"},
		{"expected tier to be one of [a b], got hunter2", "", "expected …|"},
		{"Error when reading or editing Secret hunter2: googleapi: Error 403: denied", "hunter2", "Error when reading or editing … (HTTP 403)|"},
		{"Attempt to get attribute from null value", "", "Attempt to get attribute from null value|"},
		{"Invalid value: true", "", "Invalid value …|"},
		{"Invalid value for variable", "Not hunter2.\n\nThis was checked by the validation rule at v.tf:3,3-13.",
			"Invalid value for variable|This was checked by the validation rule at v.tf:3,3-13."},
		{"Duplicate object key", `Two different items produced the key "hunter2" in this 'for' expression.`, "Duplicate object key|"},
		{"Invalid function argument", `Invalid value for "v" parameter: cannot convert "hunter2" to number.`,
			`Invalid function argument|Invalid value for "v" parameter.`},
		{"Invalid value for input variable", `The given value is not suitable for var.x declared at v.tf:1,1-13: element "hunter2": attribute "a" is required.`,
			`Invalid value for input variable|The given value is not suitable for var.x declared at v.tf:1,1-13: attribute "a" is required.`},
		{"Cycle: a.b, module.c.d.e (expand)", "", "Cycle: a.b, module.c.d.e (expand)|"},
	} {
		safe := plan.Diagnostic{Summary: c.summary, Detail: c.detail, Address: "hunter2 is no address", File: "<value for var.x>", Line: 1}.Safe()
		if got := safe.Summary + "|" + safe.Detail; got != c.want || strings.Contains(fmt.Sprint(safe), "hunter2") || safe.File != "" {
			t.Errorf("got %+v, want %s", safe, c.want)
		}
		if again := safe.Safe(); again != safe {
			t.Errorf("%+v becomes %+v", safe, again)
		}
	}
}

func FuzzParseLog(f *testing.F) {
	for _, log := range textLogs(f) {
		f.Add(log[max(0, len(log)-1200):])
	}
	f.Add([]byte(streamLine("error", "Cycle: a.b, c.d", `Inappropriate value for attribute "a": set of string required.`)))
	f.Add([]byte("Error: reading it: StatusCode: 404\n\n  with a.b[0],\n  on a.tf line 1:\n\nResource a.b has lifecycle.prevent_destroy set\n"))
	for _, c := range providerErrors {
		f.Add([]byte("Error: " + c.summary + "\n\n  with " + c.resourceType + ".a,\n  on a.tf line 1:\n\n" + c.detail + "\n"))
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		seen := map[plan.Diagnostic]bool{}
		for _, d := range plan.ParseLog(log) {
			if again := d.Safe(); again != d || seen[d] || d.Summary == "" {
				t.Errorf("%+v is repeated or empty, or becomes %+v", d, again)
			}
			seen[d] = true
		}
	})
}

func TestAnErrorMessageThatImitatesTerraformIsWithheld(t *testing.T) {
	const message, checked = `Did you mean "hunter2"?`, "This was checked by the validation rule at main.tf:3,3-13."
	for summary, want := range map[string]string{"Invalid value for variable": checked, "Resource precondition failed": ""} {
		if got := (plan.Diagnostic{Summary: summary, Detail: message + "\n\n" + checked}).Safe().Detail; got != want {
			t.Errorf("%s: got %q, want %q", summary, got, want)
		}
	}
}
