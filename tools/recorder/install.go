package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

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

func packages() []string {
	all := []string{"terraform=1.15.5", "opentofu=1.11.5", "terragrunt=1.0.6"}
	for _, p := range providers {
		all = append(all, "terraform-provider-"+p.name+"="+p.version)
	}
	return all
}

// toolsFolder is named after the versions, so that a change of one installs afresh.
func toolsFolder() (string, error) {
	home := os.Getenv("RECORDER_HOME")
	if home == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		home = filepath.Join(cache, "steadyplan-recorder")
	}
	versions := sha256.Sum256(fmt.Append(nil, packages()))
	return filepath.Abs(filepath.Join(home, fmt.Sprintf("tools-%x", versions[:6])))
}

const installedFile = ".installed"

// install fetches the tools, once.
func install(ctx context.Context, tools string) error {
	if err := os.MkdirAll(filepath.Dir(tools), 0o755); err != nil {
		return err
	}
	lock, err := os.Create(tools + ".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	if exists(filepath.Join(tools, installedFile)) {
		return nil
	}
	if err := os.RemoveAll(tools); err != nil { // What an install that was cut short left.
		return err
	}
	create := command(ctx, "micromamba", append([]string{"create", "-qy", "-p", tools, "-c", "conda-forge"}, packages()...)...)
	create.Stdout, create.Stderr = os.Stderr, os.Stderr
	if err := create.Run(); err != nil {
		return fmt.Errorf("micromamba: %w", err)
	}
	return os.WriteFile(filepath.Join(tools, installedFile), nil, 0o644)
}

func (p provider) program(tools string) (string, error) {
	found, _ := filepath.Glob(filepath.Join(tools, "plugins", "*", "*", p.name, p.version, "*", "terraform-provider-*"))
	if len(found) == 0 {
		return "", fmt.Errorf("the %s provider is missing; delete %s to install it again", p.name, tools)
	}
	return found[0], nil
}
