package verify_test

import (
	"strings"
	"testing"

	"steadyplan/checks/plan"
	"steadyplan/checks/verify"
)

func TestNewImportBlocks(t *testing.T) {
	const (
		removed = "removed {\n from = aws_alb.a\n lifecycle {\n destroy = false\n }\n}\n"
		fetch   = "import {\n to = aws_lb.a\n id = \"arn:a\"\n}\n"
		target  = `resource "aws_lb" "a" {}`
		earlier = "import {\n to = aws_lb.kept\n id = \"arn:kept\"\n}\n"
	)
	head := files{"main.tf": target + "\nresource \"aws_lb\" \"kept\" { name = \"k\" }\nresource \"aws_lb\" \"other\" {}\n" + earlier}
	for _, test := range []struct{ name, blocks, version, refusal string }{
		{"both halves", removed + fetch, "1.7.0", ""},
		{"beside another edit", removed + fetch + "locals { a = 1 }\n", "1.7.0", ""},
		{"too old", removed + fetch, "1.4.0", "an import block needs Terraform 1.5"},
		{"another id", removed + strings.Replace(fetch, "arn:a", "arn:b", 1), "", "the id is not the object's"},
		{"no import", removed, "", "no import block"},
		{"two imports", removed + fetch + fetch, "", "or two"},
		{"no removed block", fetch, "", "miss one that is to stay"},
		{"two removed blocks", removed + removed + fetch, "", "two removed blocks"},
		{"an occupied target", removed + fetch + strings.Replace(fetch, "lb.a", "lb.kept", 1), "", "would get another value"},
		{"another vacant target", removed + fetch + strings.Replace(fetch, "lb.a", "lb.other", 1), "", "would get another value"},
		{"an undeclared target", removed + fetch + strings.Replace(fetch, "lb.a", "lb.none", 1), "", "not declared"},
		{"a move that the provider refuses", fetch + "moved {\n from = aws_alb.a\n to = aws_lb.other\n}\n", "", "provider refuses"},
	} {
		t.Run(test.name, func(t *testing.T) {
			old, next := change("aws_alb.a", "delete"), change("aws_lb.a", "create")
			old.Before = plan.NewValue(map[string]any{"arn": "arn:a"}, nil, nil)
			changes := append(kept("aws_lb.kept"), old, next, change("aws_lb.other", "create"))
			proposal := replacing(t, head, "main.tf", target, test.blocks+target)
			proposal.Expect = verify.Expect{Forget: map[*plan.Change]bool{old: true}, Imports: map[*plan.Change]*plan.Change{next: old}}
			wantVerdict(t, reviewOf(head, &plan.Plan{Version: test.version, Changes: changes}), proposal, test.refusal)
		})
	}
}
