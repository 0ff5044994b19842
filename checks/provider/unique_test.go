package provider

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

func typesIn(table string) (types []string) {
	for line := range strings.Lines(table) {
		if name, _, _ := strings.Cut(line, "\t"); line[0] != '#' {
			types = append(types, name)
		}
	}
	return slices.Compact(types)
}

func TestUniqueNamesAreOfRealTypes(t *testing.T) {
	for _, name := range typesIn(uniqueNames) {
		if _, found := UniqueNameOf(name); !found || !For(name).Listed && !For(name+"_v1").Listed {
			t.Errorf("%s is out of order, or is no type", name)
		}
	}
	for name, want := range map[string]string{
		"kubernetes_service_v1": "metadata.0.name", "aws_lambda_function": "function_name", "aws_ecs_task_definition": "",
		"aws_lambda_layer_version": "", "aws_acm_certificate": "", "aws_route53_zone": "",
	} {
		if unique, _ := UniqueNameOf(name); unique.Name != want {
			t.Errorf("%s is named by %q, want %q", name, unique.Name, want)
		}
	}
}

func TestRivalsNameTheirParentAlike(t *testing.T) {
	first := map[string]*Singleton{}
	for _, name := range typesIn(singletonTable) {
		for _, s := range SingletonsOf(name) {
			if first[s.What] == nil {
				first[s.What] = s
			}
			if other := first[s.What]; len(other.Parent) != len(s.Parent) || other.Local != s.Local || len(s.Parent) == 0 && !s.Local {
				t.Errorf("%s can match no other owner of %s, or matches those of every account", name, s.What)
			}
		}
	}
	if SingletonsOf("aws_s3_bucket_policy") != nil {
		t.Error("a policy would be reported by two rules")
	}
}

func TestUniquePageIsCurrent(t *testing.T) {
	const page, marker = "../../docs/unique.md", "<!-- Generated from here on. -->\n"
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	current := strings.ReplaceAll(string(data), "\r\n", "\n")
	prose, _, _ := strings.Cut(current, marker)
	if want := prose + marker + uniqueTables(); os.Getenv("UPDATE_UNIQUE_PAGE") != "" {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if current != want {
		t.Error("docs/unique.md is out of date; run UPDATE_UNIQUE_PAGE=1 go test ./checks/provider")
	}
}

func uniqueTables() string {
	shown := func(name, source string) string {
		if source == "" {
			return "`" + name + "` (?)"
		}
		return "`" + name + "`"
	}
	var page strings.Builder
	write := func(head string, rows map[string][]string) {
		page.WriteString(head + "\n|---|---|\n")
		for _, key := range slices.Sorted(maps.Keys(rows)) {
			fmt.Fprintf(&page, "| %s | %s |\n", key, strings.Join(rows[key], ", "))
		}
	}
	owners, names := map[string][]string{}, map[string][]string{}
	for _, name := range typesIn(singletonTable) {
		for _, s := range SingletonsOf(name) {
			owners[s.What] = append(owners[s.What], shown(strings.TrimSuffix(name+"."+s.Inline, "."), s.Source))
		}
	}
	for _, name := range typesIn(uniqueNames) {
		unique, _ := UniqueNameOf(name)
		prefix, rest, _ := strings.Cut(name, "_")
		names["`"+prefix+"_`"] = append(names["`"+prefix+"_`"], shown(rest, unique.Source))
	}
	write("\n## Singletons\n\n| Kept once | Written by |", owners)
	write("\n## Unique names\n\n| Prefix | Types |", names)
	return page.String()
}
