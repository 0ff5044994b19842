package main

import (
	"fmt"
	"os"
	"path/filepath"
)

var tools = []string{"terraform=1.15.5", "opentofu=1.11.5"}

type provider struct {
	namespace, name, version string
	// cloud providers run behind the shim; the others need no network and run as they are.
	cloud bool
}

var providers = []provider{
	{"hashicorp", "google", "7.33.0", true},
	{"hashicorp", "aws", "6.46.0", true},
	{"hashicorp", "azurerm", "4.74.0", true},
	{"hashicorp", "azuread", "3.8.0", true},
	{"hashicorp", "kubernetes", "3.1.0", true},
	{"integrations", "github", "5.45.0", true},
	{"cyrilgdn", "postgresql", "1.26.0", true},
	{"hashicorp", "random", "3.9.0", false},
	{"hashicorp", "null", "3.3.0", false},
	{"hashicorp", "local", "2.9.0", false},
	{"hashicorp", "time", "0.14.0", false},
	{"hashicorp", "tls", "4.3.0", false},
}

func cacheFolder() (string, error) {
	if home := os.Getenv("RECORDER_HOME"); home != "" {
		return filepath.Abs(home)
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "steadyplan-recorder"), err
}

// install fetches the tools and lays out a provider mirror, once. The CLI config is written last, to mark it done.
func install(home string) error {
	settings := filepath.Join(home, "terraformrc")
	if _, err := os.Stat(settings); err == nil {
		return nil
	}
	create := append([]string{"create", "-qy", "-p", filepath.Join(home, "env"), "-c", "conda-forge"}, tools...)
	for _, p := range providers {
		create = append(create, "terraform-provider-"+p.name+"="+p.version)
	}
	shim := filepath.Join(home, "shim")
	for _, step := range [][]string{append([]string{"micromamba"}, create...), {"go", "build", "-o", shim, "steadyplan/recorder/shim"}} {
		command := attached(step[0], step[1:]...)
		command.Stdout = os.Stderr
		if err := command.Run(); err != nil {
			return fmt.Errorf("%s: %w", step[0], err)
		}
	}
	for _, p := range providers {
		if err := mirror(home, shim, p); err != nil {
			return err
		}
	}
	text := fmt.Sprintf("disable_checkpoint = true\nprovider_installation {\n  filesystem_mirror { path = %q }\n}\n", filepath.Join(home, "mirror"))
	return os.WriteFile(settings, []byte(text), 0o644)
}

func mirror(home, shim string, p provider) error {
	found, _ := filepath.Glob(filepath.Join(home, "env", "plugins", "*", "*", p.name, p.version, "*", "terraform-provider-*"))
	if len(found) == 0 {
		return fmt.Errorf("the package of the %s provider holds no program", p.name)
	}
	program, platform := found[0], filepath.Base(filepath.Dir(found[0]))
	served := program
	if p.cloud {
		served = shim
	}
	links := map[string]string{filepath.Join(home, "real", filepath.Base(program)): program}
	for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		links[filepath.Join(home, "mirror", registry, p.namespace, p.name, p.version, platform, filepath.Base(program))] = served
	}
	for name, target := range links {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		_ = os.Remove(name) // It is there only after an install that was cut short.
		// A hard link, because the shim learns from its own name which provider to start.
		if err := os.Link(target, name); err != nil {
			return err
		}
	}
	return nil
}
