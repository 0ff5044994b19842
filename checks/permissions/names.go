package permissions

import (
	"slices"
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// ref identifies an object by its short name and by whatever is known of its place, however either was spelled.
type ref struct {
	name   string
	places []place
}

// place is one fact that tells apart objects of one name, such as their project.
type place struct{ kind, value string }

func (r ref) place(kind string) (string, bool) {
	for _, p := range r.places {
		if p.kind == kind {
			return p.value, true
		}
	}
	return "", false
}

// add notes a place, unless one of its kind is known already.
func (r *ref) add(kind, value string) {
	switch kind {
	case "zone", "region", "zones", "regions", "locations":
		kind = "location"
	case "projects":
		kind = "project"
	}
	if kind == "location" || kind == "project" {
		// An empty one is the provider's default, and a number may be any project.
		if value = strings.ToLower(value); strings.Trim(value, "-_0123456789") == "" {
			return
		}
	}
	if _, known := r.place(kind); !known {
		r.places = append(r.places, place{kind, value})
	}
}

// agrees reports whether no place that both know differs.
func (r ref) agrees(other ref) bool {
	return !slices.ContainsFunc(r.places, func(p place) bool {
		value, known := other.place(p.kind)
		return known && value != p.value
	})
}

func parseName(style provider.NameStyle, text string) ref {
	switch style {
	case provider.GooglePath:
		return parseGooglePath(text)
	case provider.AWSARN:
		return parseARN(text)
	case provider.AzureID:
		return parseAzureID(strings.ToLower(strings.TrimSuffix(text, "/")))
	case provider.SQLName:
		return parseSQLName(text)
	default:
		return ref{name: text}
	}
}

func parseGooglePath(text string) ref {
	parent, name := cutLast(text, "/")
	r := ref{name: name}
	if account, domain, _ := strings.Cut(name, "@"); strings.HasSuffix(domain, ".iam.gserviceaccount.com") {
		r.name = account
		r.add("project", strings.TrimSuffix(domain, ".iam.gserviceaccount.com"))
	}
	if !strings.Contains(parent, "/") {
		return r
	}
	steps := strings.Split(parent, "/")
	project := slices.Index(steps, "projects")
	if project < 0 || project+1 == len(steps) {
		// The short forms are PROJECT/LOCATION/NAME and longer.
		if len(steps) > 1 && !slices.Contains(steps, "locations") && !strings.HasSuffix(steps[0], "s") {
			r.add("project", steps[0])
			r.add("parent", parent)
		}
		return r
	}
	r.add("project", steps[project+1])
	for i := len(steps) - 3; i > project+1; i -= 2 {
		r.add(steps[i], steps[i+1])
	}
	return r
}

func parseARN(text string) ref {
	if rest, isURL := strings.CutPrefix(text, "https://sqs."); isURL {
		region, _, _ := strings.Cut(rest, ".")
		parent, name := cutLast(rest, "/")
		_, account := cutLast(parent, "/")
		return ref{name: name, places: []place{{"location", region}, {"account", account}}}
	}
	fields := strings.Split(unsplit(text), ":")
	for i, field := range fields {
		fields[i] = strings.ReplaceAll(field, digestOpening, plan.DigestPrefix)
	}
	if len(fields) < 6 || fields[0] != "arn" {
		return ref{name: text}
	}
	parent, name := cutLast(fields[min(6, len(fields)-1)], "/")
	r := ref{name: name}
	r.add("region", fields[3])
	if fields[4] != "" {
		r.add("account", fields[4])
	}
	if kind, path, _ := strings.Cut(parent+"/", "/"); fields[2] == "iam" || fields[2] == "sts" {
		r.add("kind", kind)
		r.add("path", "/"+path)
	}
	return r
}

func parseAzureID(text string) ref {
	parent, name := cutLast(text, "/")
	r := ref{name: name}
	if parent == "" {
		return r
	}
	r.add("parent", parent)
	if steps := strings.Split(parent, "/"); len(steps) > 2 && steps[1] == "subscriptions" {
		r.add("subscription", steps[2])
	}
	if _, rest, inGroup := strings.Cut(parent, "/resourcegroups/"); inGroup {
		group, _, _ := strings.Cut(rest, "/")
		r.add("resource_group_name", group)
	}
	return r
}

// parseSQLName reads DATABASE.SCHEMA.NAME, with or without quotes and a procedure's argument types.
func parseSQLName(text string) ref {
	text, _, _ = strings.Cut(text, "(")
	steps := strings.Split(strings.ReplaceAll(text, `"`, ""), ".")
	r := ref{name: steps[len(steps)-1]}
	for i, kinds := range [][]string{{"database", "catalog_name"}, {"schema", "schema_name"}} {
		for _, kind := range kinds {
			if i < len(steps)-1 {
				r.add(kind, steps[i])
			}
		}
	}
	return r
}

const digestOpening = "\x00digest"

// unsplit takes the colon out of each digest, so that it stays one part of the name that it is in.
func unsplit(name string) string { return strings.ReplaceAll(name, plan.DigestPrefix, digestOpening) }

// cutLast splits at the last separator. Without one, all of the text comes after it.
func cutLast(text, separator string) (before, after string) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return "", text
	}
	return text[:at], text[at+len(separator):]
}

// principalKey makes the ways of naming one Google principal equal: BigQuery leaves out the kind, and case never counts.
func principalKey(style provider.NameStyle, who string) string {
	if style != provider.GooglePath && style != provider.AzureID {
		return who
	}
	for _, kind := range []string{"user:", "group:", "serviceAccount:", "domain:"} {
		who = strings.TrimPrefix(who, kind)
	}
	return strings.ToLower(who)
}
