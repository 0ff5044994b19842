package provider

import (
	"encoding/json"
	"slices"
	"strings"
)

// Canonical returns one spelling for texts that mean the same in any attribute. A JSON document loses its white space
// and key order; a policy document also loses the order of its lists and the brackets around single items.
func Canonical(text string) string {
	trimmed := strings.TrimSpace(text)
	if len(trimmed) < 2 || trimmed[0] != '{' && trimmed[0] != '[' || !json.Valid([]byte(trimmed)) {
		return text
	}
	decoder := json.NewDecoder(strings.NewReader(trimmed))
	decoder.UseNumber()
	var document any
	if decoder.Decode(&document) != nil {
		return text
	}
	if fields, ok := document.(map[string]any); ok && (fields["Statement"] != nil || fields["bindings"] != nil) {
		document = canonicalPolicy(document)
	}
	return encode(document)
}

func canonicalPolicy(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			if value[name] = canonicalPolicy(inner); name == "Sid" && inner == "" {
				delete(value, name)
			}
		}
	case []any:
		if len(value) == 1 {
			return canonicalPolicy(value[0])
		}
		items := make([]string, len(value))
		for i, inner := range value {
			items[i] = encode(canonicalPolicy(inner))
		}
		slices.Sort(items)
		return json.RawMessage("[" + strings.Join(items, ",") + "]")
	}
	return value
}

func encode(decoded any) string {
	data, _ := json.Marshal(decoded) // What was decoded from JSON always encodes.
	return string(data)
}

// Same reports whether two texts are spellings of one value of an attribute, such as a self link and a name.
func Same(attribute, a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	switch {
	case a == b:
		return true
	case b == "":
		return false
	case isDocument(a):
		return isDocument(b) && Canonical(a) == Canonical(b)
	case attribute == "location":
		return strings.EqualFold(strings.ReplaceAll(a, " ", ""), strings.ReplaceAll(b, " ", ""))
	case strings.HasPrefix(a, "/subscriptions/") || attribute == "protocol" || attribute == "resource_group_name":
		return strings.EqualFold(a, b)
	case strings.HasPrefix(a, "arn:"):
		return !strings.ContainsAny(b, ":/") && strings.HasSuffix(a, b) && strings.ContainsRune(":/", rune(a[len(a)-len(b)-1]))
	case isGooglePath(a):
		// A custom role is not the predefined one of its name.
		return attribute != "role" && (strings.HasSuffix(a, "/"+b) || sameImage(a, b) || fromProject(a) == fromProject(b))
	default:
		// A DNS name may end in a dot, and a file's content in a line end.
		return a[:len(b)] == b && (a[len(b):] == "." || a[len(b):] == "\n")
	}
}

// Stem returns a text for indexing. It is equal for two that are the Same, unless one is only part of a path.
func Stem(text string) string {
	if isDocument(text) {
		return Canonical(text)
	}
	text = strings.TrimRight(text, ".\n")
	if strings.HasPrefix(text, "arn:") || isGooglePath(text) {
		text = text[strings.LastIndexByte(text, '/')+1:]
	}
	if strings.HasPrefix(text, "arn:") {
		text = text[strings.LastIndexByte(text, ':')+1:]
	}
	return strings.ToLower(strings.ReplaceAll(text, " ", ""))
}

func isDocument(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && (text[0] == '{' || text[0] == '[')
}

var googleRoots = []string{"projects/", "v1/projects/", "b/", "folders/", "organizations/", "global/", "regions/", "zones/"}

func isGooglePath(text string) bool {
	return strings.HasPrefix(text, "https://") && strings.Contains(text, ".googleapis.com/") ||
		slices.ContainsFunc(googleRoots, func(root string) bool { return strings.HasPrefix(text, root) })
}

// fromProject drops the host and API version, which differ between google and google-beta.
func fromProject(link string) string { return link[max(0, strings.Index(link, "projects/")):] }

// sameImage reports whether a link leads to a dated image of a family, such as debian-cloud/debian-12.
func sameImage(link, family string) bool {
	_, image, found := strings.Cut(link, "/global/images/")
	name := strings.TrimSuffix(family[strings.LastIndexByte(family, '/')+1:], "-lts")
	dated := len(image) > 10 && strings.HasPrefix(image[len(image)-10:], "-v20")
	return found && (image == name || dated && strings.HasPrefix(image, name+"-"))
}
