package source_test

import (
	"fmt"
	"strings"
	"testing"

	"steadyplan/checks/plan"
)

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// chain makes modules m0 to m30, each of which calls the next as its body says.
func chain(body string) map[string]string {
	const last = 30
	files := map[string]string{
		"main.tf":                        "module \"m\" { source = \"./m0\" }\nlocals { x = module.m.o }",
		fmt.Sprintf("m%d/main.tf", last): `output "o" { value = 1 }`,
	}
	for i := range last {
		files[fmt.Sprintf("m%d/main.tf", i)] = strings.ReplaceAll(body, "NEXT", fmt.Sprintf(`"../m%d"`, i+1))
	}
	return files
}

func TestSmallPartsThatMultiplyAreRefused(t *testing.T) {
	locals := func(text string) map[string]string { return map[string]string{"main.tf": "locals {\n" + text + "\n}"} }
	const big = `big = flatten([for a in range(20) : [for b in range(400) : "${a}-${b}"]])` + "\n"
	for name, files := range map[string]map[string]string{
		"fan-out":            chain("module \"a\" { source = NEXT }\nmodule \"b\" { source = NEXT }\noutput \"o\" { value = module.a.o + module.b.o }"),
		"counted modules":    chain("module \"a\" {\nsource = NEXT\ncount = 1000\n}\noutput \"o\" { value = length(module.a) }"),
		"large counts":       {"main.tf": numbered(99, "resource \"a\" \"r%d\" { count = 99999 }\n") + "locals { x = [" + numbered(99, "length(a.r%d),") + "] }"},
		"many loops":         locals(numbered(99, "l%d = length([for a in range(200) : [for b in range(200) : b]])\n") + "x = [" + numbered(99, "local.l%d,") + "]"),
		"searches in a loop": locals(big + `x = [for i in range(999) : contains(local.big, "x")]`),
		"nested try":         locals("x = " + strings.Repeat("try(", 40) + "1" + strings.Repeat(")", 40)),
		"templates in a loop": {"main.tf": `locals { x = [for i in range(999) : length(templatefile("t", {}))] }`,
			"t": "%{for a in range(200)}%{for b in range(200)}%{endfor}%{endfor}"},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "fan-out" {
				t.Skip("each uses up the whole limit")
			}
			repo, p := repoOf(files), &plan.Plan{}
			repo.Root(".", p).Top.Local("x")
			if got := strings.Join(repo.LimitErrors(), "\n"); !strings.Contains(got, "work of evaluating") {
				t.Errorf("refusals are %q", got)
			}
			if got := show(t, repo.Root(".", p).Top, "1 + 1"); got != "unknown" {
				t.Errorf("opened again, the root evaluates to %s", got)
			}
		})
	}
}

func TestLargeHonestValuesAreEvaluated(t *testing.T) {
	repo := repoOf(map[string]string{"main.tf": "locals {\ncommit = \"12e45678\"\nnames = [" + strings.Repeat(numbered(5000, `"n%d",`), 2) + "]\n}"})
	scope := repo.Root(".", &plan.Plan{}).Top
	for expr, want := range map[string]string{
		`length(toset(local.names))`:           "5000",
		`distinct(local.names)[4999]`:          `"n4999"`,
		`distinct(["b", 1, "a", "b", "1"])`:    `["b","1","a"]`,
		`upper("app-${local.commit}")`:         `"APP-12E45678"`,
		`local.commit == "main"`:               "false",
		`format("%s", local.commit)`:           "unknown",
		`1e300 > 1e-300`:                       "true",
		`upper(nonsensitive(sensitive("pw")))`: "sensitive",
	} {
		if got := show(t, scope, expr); got != want {
			t.Errorf("%s is %s, want %s", expr, got, want)
		}
	}
	if refusals := repo.LimitErrors(); len(refusals) > 0 {
		t.Error(refusals)
	}
}

func TestATrialThatRunsOutCostsOnlyTheTrials(t *testing.T) {
	repo, p := repoOf(map[string]string{"main.tf": "locals { x = 1 }"}), &plan.Plan{}
	repo.With(map[string][]byte{"main.tf": []byte(`locals { x = format("%9999999999s", "") }`)}).Root(".", p).Top.Local("x")
	trial, own := show(t, repo.With(nil).Root(".", p).Top, "local.x"), show(t, repo.Root(".", p).Top, "local.x")
	if trial != "unknown" || own != "1" || len(repo.LimitErrors()) > 0 {
		t.Errorf("the next trial has %s, the source %s; refusals: %v", trial, own, repo.LimitErrors())
	}
}
