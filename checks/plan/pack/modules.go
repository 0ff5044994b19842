package pack

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/plan"
)

const (
	modulesFolder  = ".terraform/modules/"
	manifestFile   = modulesFolder + "modules.json"
	maxSourceBytes = 8 << 20
)

// Downloaded returns the source of the downloaded modules that the errors name, by path from the root's folder.
// With an error it returns what it could read.
func Downloaded(root fs.FS, diagnostics []plan.Diagnostic) (map[string][]byte, error) {
	var folders []string
	for _, diagnostic := range diagnostics {
		if folder := path.Dir(diagnostic.File); strings.HasPrefix(folder, modulesFolder) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return nil, nil
	}
	names := []string{manifestFile}
	var errs []error
	for _, folder := range folders {
		entries, err := fs.ReadDir(root, folder)
		errs = append(errs, err)
		for _, entry := range entries {
			if extension := path.Ext(strings.TrimSuffix(entry.Name(), ".json")); extension == ".tf" || extension == ".tofu" {
				names = append(names, path.Join(folder, entry.Name()))
			}
		}
	}
	files, left := map[string][]byte{}, int64(maxSourceBytes)
	for _, name := range names {
		info, err := fs.Lstat(root, name)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if left -= info.Size(); left < 0 {
			return nil, fmt.Errorf("%s: the modules' source is past the limit of 8 MB", name)
		}
		if text, err := fs.ReadFile(root, name); err != nil {
			errs = append(errs, err)
		} else {
			files[name] = text
		}
	}
	return files, errors.Join(errs...)
}

// source hides the secrets that are written into a module. Every line keeps its number.
func (r *redactor) source(name string, data []byte) []byte {
	if name == manifestFile {
		return manifestWithoutCredentials(data)
	}
	text := string(data)
	spans := slices.DeleteFunc(credentialsIn(text), func(s span) bool { return strings.ContainsAny(text[s.start:s.end], "${}") })
	for _, found := range assignedIn(text) {
		if value := text[found.start:found.end]; text[found.start-1] == '"' && !strings.ContainsAny(value, `{}\`) {
			spans = append(spans, found)
		}
	}
	if file, _ := hclsyntax.ParseConfig(data, name, hcl.InitialPos); file != nil && !strings.HasSuffix(name, ".json") {
		spans = append(spans, secretDefaults(file)...)
	}
	return []byte(replaceSpans(text, spans, func(secret string) string {
		return r.digest(secret) + strings.Repeat("\n", strings.Count(secret, "\n"))
	}))
}

// secretDefaults finds the strings in the defaults of variables that are sensitive or have a secret's name.
func secretDefaults(file *hcl.File) (spans []span) {
	body, _ := file.Body.(*hclsyntax.Body)
	for _, block := range body.Blocks {
		fallback := block.Body.Attributes["default"]
		if block.Type != "variable" || len(block.Labels) != 1 || fallback == nil ||
			block.Body.Attributes["sensitive"] == nil && riskOfName(block.Labels[0]) == open {
			continue
		}
		_ = hclsyntax.VisitAll(fallback.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if template, ok := node.(*hclsyntax.TemplateExpr); ok {
				for _, part := range template.Parts {
					if where := part.Range(); !where.Empty() {
						spans = append(spans, span{where.Start.Byte, where.End.Byte})
					}
				}
			}
			return nil
		})
	}
	return spans
}

func manifestWithoutCredentials(data []byte) []byte {
	var manifest struct {
		Modules []struct {
			Key, Source, Dir string
			Version          string `json:",omitempty"`
		}
	}
	_ = json.Unmarshal(data, &manifest) // Of a damaged one, nothing is kept.
	for i := range manifest.Modules {
		manifest.Modules[i].Source = withoutCredentials(manifest.Modules[i].Source)
	}
	data, _ = json.Marshal(manifest) // Strings always encode.
	return data
}
