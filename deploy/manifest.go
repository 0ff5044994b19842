// Package deploy holds the files that install steadyplan, and reads the App manifest among them. It is no public API.
package deploy

import (
	_ "embed"
	"encoding/json"
)

//go:embed app-manifest.json
var manifestJSON []byte

// Manifest describes a GitHub App in the form that GitHub's manifest flow takes.
type Manifest struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Public      bool              `json:"public"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`

	// The addresses differ for each deployment, so the file has none.
	URL         string `json:"url"`
	RedirectURL string `json:"redirect_url"`
	Hook        Hook   `json:"hook_attributes"`
}

// Hook says where GitHub sends an App's events.
type Hook struct {
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

// AppManifest returns a copy of app-manifest.json, the one source of the App's permissions and events.
func AppManifest() Manifest {
	var manifest Manifest
	if err := json.Unmarshal(manifestJSON, &manifest); err != nil {
		panic("app-manifest.json: " + err.Error())
	}
	return manifest
}
