package plan

import "encoding/json"

// Where Plan.Downloaded has the modules, wherever they were on the machine that planned.
const (
	ModulesFolder = ".terraform/modules"
	ManifestFile  = ModulesFolder + "/modules.json"
)

// InstalledModule is an entry of the manifest that terraform init writes.
type InstalledModule struct {
	// Key is the names of the calls that lead to the module, joined by dots.
	Key, Source string
	Version     string `json:",omitempty"`
	// Dir is the module's folder, from Terraform's working directory.
	Dir string
}

type manifest struct{ Modules []InstalledModule }

// ParseManifest reads modules.json. Of a damaged one, nothing is kept.
func ParseManifest(data []byte) []InstalledModule {
	var parsed manifest
	if json.Unmarshal(data, &parsed) != nil {
		return nil
	}
	return parsed.Modules
}

// FormatManifest writes modules.json.
func FormatManifest(modules []InstalledModule) []byte {
	data, _ := json.Marshal(manifest{modules}) // Strings always encode.
	return data
}
