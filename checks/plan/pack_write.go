package plan

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

type packedFile struct {
	Header    packHeader                `json:"steadyplan_pack"`
	Version   string                    `json:"terraform_version,omitempty"`
	Time      time.Time                 `json:"timestamp,omitzero"`
	Errored   bool                      `json:"errored,omitempty"`
	Variables map[string]packedVariable `json:"variables,omitempty"`
	Changes   []tfjson.ResourceChange   `json:"resource_changes,omitempty"`
	State     struct {
		Values struct {
			Root struct {
				Resources []packedDataSource `json:"resources"`
			} `json:"root_module"`
		} `json:"values"`
	} `json:"prior_state,omitzero"`
	Config *tfjson.Config `json:"configuration,omitempty"`
}

type packedVariable struct {
	Value     any `json:"value"`
	Unknown   any `json:"unknown,omitempty"`
	Sensitive any `json:"sensitive,omitempty"`
}

type packedDataSource struct {
	Address   string              `json:"address"`
	Mode      tfjson.ResourceMode `json:"mode"`
	Values    any                 `json:"values"`
	Sensitive any                 `json:"sensitive_values,omitempty"`
}

// WritePacked writes a plan that package pack has redacted, in the form that Read takes.
func WritePacked(w io.Writer, p *Plan) error {
	if !p.Packed {
		return errors.New("the plan still has its secrets")
	}
	if err := CheckRoot(p.Root); err != nil {
		return err
	}
	file := packedFile{
		Header: headerOf(p), Version: p.Version, Time: p.Time, Errored: p.Failed, Config: p.Config,
		Variables: map[string]packedVariable{},
	}
	for name, value := range p.Variables {
		file.Variables[name] = packedVariable{value.raw, value.unknown, value.sensitive}
	}
	for _, change := range p.Changes {
		file.Changes = append(file.Changes, packChange(change))
	}
	for _, source := range p.DataSources {
		file.State.Values.Root.Resources = append(file.State.Values.Root.Resources,
			packedDataSource{source.Address.String(), tfjson.DataResourceMode, source.Value.raw, source.Value.sensitive})
	}
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(file); err != nil {
		return err
	}
	return out.Flush()
}

func headerOf(p *Plan) packHeader {
	header := packHeader{
		Version: packVersion, Root: p.Root, Label: p.Label, VarFiles: p.VarFiles, OpenTofu: p.OpenTofu, Incomplete: p.Incomplete,
		Guessed: p.CoverageGuessed, Downloaded: map[string]string{},
	}
	for _, diagnostic := range p.Diagnostics {
		header.Diagnostics = append(header.Diagnostics, packedDiagnostic(diagnostic))
	}
	for name, text := range p.Downloaded {
		header.Downloaded[name] = string(text)
	}
	return header
}

func packChange(change *Change) tfjson.ResourceChange {
	packed := tfjson.ResourceChange{
		Address: change.Address.String(), DeposedKey: change.Deposed, ProviderName: change.Provider, ActionReason: change.Reason,
		Change: &tfjson.Change{
			Actions: change.Actions, Before: change.Before.raw, After: change.After.raw, AfterUnknown: change.After.unknown,
			BeforeSensitive: change.Before.sensitive, AfterSensitive: change.After.sensitive,
		},
	}
	if change.Previous != nil {
		packed.PreviousAddress = change.Previous.String()
	}
	if change.Importing {
		packed.Change.Importing = &tfjson.Importing{}
	}
	for _, path := range change.ReplacePaths {
		packed.Change.ReplacePaths = append(packed.Change.ReplacePaths, strings.Split(path, "."))
	}
	return packed
}
