package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"steadyplan/tools/internal/plugin"
	"steadyplan/tools/recorder/shim"
)

// sandbox is where the tools run: no network, a scratch folder and a mirror of the providers.
type sandbox struct {
	scratch, mirror, programs string
}

func openSandbox(tools string) (*sandbox, error) {
	if err := onlyLoopback(); err != nil {
		return nil, err
	}
	if err := os.Setenv("PATH", filepath.Join(tools, "bin")+":"+os.Getenv("PATH")); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "recorder-")
	if err != nil {
		return nil, err
	}
	box := &sandbox{scratch: scratch, mirror: filepath.Join(scratch, "mirror"), programs: filepath.Join(scratch, "providers")}
	if err := writeMirror(tools, box.mirror, box.programs); err != nil {
		box.close()
		return nil, err
	}
	return box, nil
}

func (s *sandbox) close() { _ = os.RemoveAll(s.scratch) }

// environment is one view of the world outside: a cloud and a module registry. Cases that run at once each have their own.
type environment struct {
	dir       string
	variables []string
	server    *httptest.Server
}

// usersSetting matches variables that would make a recording depend on who made it.
var usersSetting = regexp.MustCompile(`^(TF|TG|TERRAGRUNT|AWS|GOOGLE|GCLOUD|CLOUDSDK|ARM|AZURE|KUBE|GITHUB)_`)

func (s *sandbox) newEnvironment(registry string, own shim.Answers, objects []shim.Object) (*environment, error) {
	cloud, err := shim.NewCloud(own, objects)
	if err != nil {
		return nil, err
	}
	cloudText, err := json.Marshal(cloud)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(s.scratch, "")
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/", identity)
	routes.Handle(modulesPath, moduleRegistry(os.DirFS(registry)))
	e := &environment{dir: dir, server: httptest.NewServer(routes)}

	settings := fmt.Appendf(nil, "disable_checkpoint = true\nprovider_installation {\n  filesystem_mirror { path = %q }\n}\n", s.mirror)
	for _, host := range registries {
		settings = fmt.Appendf(settings, "host %q {\n  services = { \"modules.v1\" = %q }\n}\n", host, e.server.URL+modulesPath)
	}
	settingsFile, cloudFile := filepath.Join(dir, "terraformrc"), filepath.Join(dir, "cloud.json")
	if err := errors.Join(os.WriteFile(settingsFile, settings, 0o644), os.WriteFile(cloudFile, cloudText, 0o644)); err != nil {
		e.close()
		return nil, err
	}
	e.variables = slices.Concat(slices.DeleteFunc(os.Environ(), usersSetting.MatchString), credentials(e.server.URL), []string{
		"TF_CLI_CONFIG_FILE=" + settingsFile, "TF_IN_AUTOMATION=1", "TF_DISABLE_PLUGIN_TLS=1",
		"TG_TF_PATH=terraform", "TG_TF_FORWARD_STDOUT=true", "TG_NON_INTERACTIVE=true", "TG_LOG_LEVEL=error",
		cloudVariable + "=" + cloudFile, plugin.FolderVariable + "=" + s.programs,
	})
	return e, nil
}

func (e *environment) close() {
	e.server.Close()
	_ = os.RemoveAll(e.dir)
}

func (s *sandbox) runAttached(ctx context.Context, args []string) error {
	e, err := s.newEnvironment(os.Getenv("RECORDER_REGISTRY"), nil, nil)
	if err != nil {
		return err
	}
	defer e.close()
	program := attached(ctx, args[0], args[1:]...)
	program.Env = e.variables
	return program.Run()
}
