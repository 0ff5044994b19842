package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"steadyplan/tools/recorder/shim"
)

const (
	// shimCommand is how the mirror starts this program in a provider's place.
	shimCommand = "shim"
	// cloudVariable names a file with a shim.Cloud.
	cloudVariable = "RECORDER_CLOUD"
)

// registries are the hosts in the default addresses of Terraform and OpenTofu. Neither is ever contacted.
var registries = []string{"registry.terraform.io", "registry.opentofu.org"}

// writeMirror lays out a provider mirror, and a folder of links to the real programs.
// The mirror holds scripts, since Terraform hashes a provider at every command and the real ones are large.
func writeMirror(tools, mirror, links string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(links, 0o755); err != nil {
		return err
	}
	for _, p := range providers {
		program, err := p.program(tools)
		if err != nil {
			return err
		}
		name, platform := filepath.Base(program), filepath.Base(filepath.Dir(program))
		if err := os.Symlink(program, filepath.Join(links, name)); err != nil {
			return err
		}
		start := shellQuote(program)
		if p.cloud {
			start = shellQuote(self) + " " + shimCommand + " " + start
		}
		for _, registry := range registries {
			script := filepath.Join(mirror, registry, p.namespace, p.name, p.version, platform, name)
			if err := writeFile(script, []byte("#!/bin/sh\nexec "+start+"\n"), 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func serveShim(program string) error {
	signal.Ignore(os.Interrupt) // As providers do: Terraform stops them in order.
	data, err := os.ReadFile(os.Getenv(cloudVariable))
	var cloud shim.Cloud
	if err == nil {
		err = json.Unmarshal(data, &cloud)
	}
	if err != nil {
		return fmt.Errorf("$%s: %w", cloudVariable, err)
	}
	return shim.Serve(context.Background(), program, cloud)
}
