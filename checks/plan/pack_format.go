package plan

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"unicode"
)

const (
	// packKey is the first key of a packed plan, whose other keys are those of Terraform's JSON.
	packKey     = "steadyplan_pack"
	packVersion = 1
)

var errRoot = errors.New("the root must be a clean path inside the repository, such as envs/prod, or . for its top")

// packHeader holds what Terraform's JSON does not say. docs/pack.md describes it.
type packHeader struct {
	Version     int                `json:"version"`
	Root        string             `json:"root"`
	Label       string             `json:"label,omitempty"`
	VarFiles    []string           `json:"var_files,omitempty"`
	OpenTofu    bool               `json:"opentofu,omitempty"`
	Incomplete  string             `json:"incomplete,omitempty"`
	Guessed     bool               `json:"coverage_guessed,omitempty"`
	Diagnostics []packedDiagnostic `json:"diagnostics,omitempty"`
	Downloaded  map[string]string  `json:"downloaded,omitempty"`
}

// packedDiagnostic fixes the names in the file, whatever becomes of Diagnostic.
type packedDiagnostic struct {
	Summary string `json:"summary"`
	Detail  string `json:"detail,omitempty"`
	Address string `json:"address,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"end_line,omitempty"`
	Context string `json:"context,omitempty"`
	Message string `json:"message,omitempty"`
}

// CheckRoot returns an error unless the root is a clean path that stays inside the repository.
func CheckRoot(root string) error {
	hasDrive := len(root) > 1 && root[1] == ':'
	if !fs.ValidPath(root) || hasDrive || strings.ContainsFunc(root, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return errRoot
	}
	return nil
}

func (d *decoder) packHeader() {
	var header packHeader
	err := json.Unmarshal(d.raw(), &header)
	switch {
	case header.Version > packVersion:
		d.fail(errNewerPack)
	case err != nil || header.Version < 1:
		d.fail(errMalformed)
	case CheckRoot(header.Root) != nil:
		d.fail(errRoot)
	}
	p := d.plan
	p.Packed, p.Root, p.Label, p.VarFiles = true, header.Root, header.Label, header.VarFiles
	p.OpenTofu, p.Incomplete, p.CoverageGuessed = header.OpenTofu, header.Incomplete, header.Guessed
	for _, diagnostic := range header.Diagnostics {
		p.Diagnostics = append(p.Diagnostics, Diagnostic(diagnostic))
	}
	if len(header.Downloaded) > 0 {
		p.Downloaded = map[string][]byte{}
	}
	for name, text := range header.Downloaded {
		p.Downloaded[name] = []byte(text)
	}
}
