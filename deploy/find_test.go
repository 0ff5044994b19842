package deploy_test

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"text/template"

	"steadyplan/internal/need"
)

const (
	releasedBinary = "the released binary"
	releaseToken   = "token-0001"
)

// release stands in for v1.2.3 of acme/steadyplan on GitHub, with the names that .goreleaser.yaml gives.
type release struct {
	*shell
	assets    map[string]string
	checksums string
	private   bool
	requests  atomic.Int32
}

func newRelease(t *testing.T) *release {
	t.Helper()
	for _, program := range []string{"curl", "jq", "tar", "unzip"} {
		need.Program(t, program)
	}
	var config struct {
		Builds   []struct{ Goos, Goarch []string }
		Archives []struct {
			Name string `yaml:"name_template"`
		}
		Checksum struct {
			Name string `yaml:"name_template"`
		}
	}
	readYAML(t, "../.goreleaser.yaml", &config)
	r := &release{shell: newShell(t), assets: map[string]string{}, checksums: config.Checksum.Name}
	for _, system := range config.Builds[0].Goos {
		for _, processor := range config.Builds[0].Goarch {
			var name strings.Builder
			must(t, template.Must(template.New("").Parse(config.Archives[0].Name)).
				Execute(&name, env{"Version": "1.2.3", "Os": system, "Arch": processor}))
			ending, archive := archiveOf(t, system, releasedBinary+" for "+system+"/"+processor)
			r.assets[name.String()+ending] = archive
			r.assets[r.checksums] += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(archive)), name.String()+ending)
		}
	}
	address := r.serve()
	r.env["GITHUB_SERVER_URL"], r.env["GITHUB_API_URL"] = address, address+"/api"
	r.env["RUNNER_OS"], r.env["RUNNER_ARCH"] = "Linux", "X64"
	return r
}

func archiveOf(t *testing.T, system, binary string) (ending, archive string) {
	t.Helper()
	var out strings.Builder
	if system == "windows" {
		files := zip.NewWriter(&out)
		must(t, errors.Join(files.AddFS(fstest.MapFS{"steadyplan.exe": {Data: []byte(binary), Mode: 0o755}}), files.Close()))
		return ".zip", out.String()
	}
	compressed := gzip.NewWriter(&out)
	files := tar.NewWriter(compressed)
	must(t, errors.Join(files.AddFS(fstest.MapFS{"steadyplan": {Data: []byte(binary), Mode: 0o755}}), files.Close(), compressed.Close()))
	return ".tar.gz", out.String()
}

func (r *release) serve() string {
	storage := newStorage(r.t, func(name string) (string, bool) {
		asset, ok := r.assets[name]
		return asset, ok
	})
	routes := http.NewServeMux()
	routes.HandleFunc("GET /acme/steadyplan/releases/download/v1.2.3/{name}", func(w http.ResponseWriter, request *http.Request) {
		http.Redirect(w, request, storage+request.PathValue("name"), http.StatusFound)
	})
	routes.HandleFunc("GET /api/repos/acme/steadyplan/releases/tags/v1.2.3", func(w http.ResponseWriter, _ *http.Request) {
		var assets []map[string]any
		for id, name := range slices.Sorted(maps.Keys(r.assets)) {
			assets = append(assets, map[string]any{"id": id, "name": name})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"assets": assets})
	})
	routes.HandleFunc("GET /api/repos/acme/steadyplan/releases/assets/{id}", func(w http.ResponseWriter, request *http.Request) {
		id, err := strconv.Atoi(request.PathValue("id"))
		if err != nil || request.Header.Get("Accept") != "application/octet-stream" {
			http.NotFound(w, request)
			return
		}
		http.Redirect(w, request, storage+slices.Sorted(maps.Keys(r.assets))[id], http.StatusFound)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if r.private && (!strings.HasPrefix(request.URL.Path, "/api/") || request.Header.Get("Authorization") != "Bearer "+releaseToken) {
			http.NotFound(w, request)
			return
		}
		routes.ServeHTTP(w, request)
	}))
	r.t.Cleanup(server.Close)
	return server.URL
}

// newStorage starts the second host, to which a download is redirected and which must get no token.
func newStorage(t *testing.T, open func(name string) (string, bool)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "" {
			t.Error("the token was sent to the storage host")
		}
		if text, ok := open(request.URL.Path[1:]); ok {
			_, _ = w.Write([]byte(text))
		} else {
			http.NotFound(w, request)
		}
	}))
	t.Cleanup(server.Close)
	// An older curl tells hosts apart by name alone, not by port.
	return strings.Replace(server.URL, "127.0.0.1", "localhost", 1) + "/"
}

func (r *release) find(ref, token string) step {
	r.t.Helper()
	context := env{"github.action_repository": "acme/steadyplan", "github.action_ref": ref, "inputs.token": token}
	return r.action("action", "find", context).want(r.t, 0)
}

func wantBinary(t *testing.T, find step, platform string) {
	t.Helper()
	if find.outputs["found"] != "true" {
		t.Fatalf("the release was not used:\n%s", find.log)
	}
	info, err := os.Stat(find.outputs["binary"])
	must(t, err)
	if got := read(t, find.outputs["binary"]); got != releasedBinary+" for "+platform || info.Mode()&0o100 == 0 {
		t.Errorf("got %q with the mode %v, want a program for %s", got, info.Mode(), platform)
	}
}

func TestEachRunnerGetsItsReleasedBinary(t *testing.T) {
	r := newRelease(t)
	for system, goos := range (env{"Linux": "linux", "macOS": "darwin", "Windows": "windows"}) {
		for processor, goarch := range (env{"X64": "amd64", "ARM64": "arm64"}) {
			r.env["RUNNER_OS"], r.env["RUNNER_ARCH"] = system, processor
			wantBinary(t, r.find("v1.2.3", ""), goos+"/"+goarch)
		}
	}
}

func TestAPrivateReleaseIsReadWithTheToken(t *testing.T) {
	r := newRelease(t)
	r.private = true
	wantBinary(t, r.find("v1.2.3", releaseToken), "linux/amd64")
}

func TestAJobDownloadsOnce(t *testing.T) {
	r := newRelease(t)
	r.find("v1.2.3", "")
	r.requests.Store(0)
	wantBinary(t, r.find("v1.2.3", ""), "linux/amd64")
	if n := r.requests.Load(); n != 0 {
		t.Errorf("the second use made %d requests", n)
	}
}

func TestWithoutASoundReleaseThereIsNoBinary(t *testing.T) {
	const archive = "steadyplan_1.2.3_linux_amd64.tar.gz"
	for name, test := range map[string]struct {
		ref, token, message string
		change              func(*release)
	}{
		"a branch":         {"main", "", "not used at a version's tag", nil},
		"a commit":         {strings.Repeat("1", 40), "", "not used at a version's tag", nil},
		"a local copy":     {"", "", "not used at a version's tag", nil},
		"a bare tag":       {"v1.2.4", "", "No release of this tag", nil},
		"no token":         {"v1.2.3", "", "needs the token input", func(r *release) { r.private = true }},
		"a wrong token":    {"v1.2.3", "expired", "No release of this tag", func(r *release) { r.private = true }},
		"no archive":       {"v1.2.3", releaseToken, "No release of this tag", func(r *release) { delete(r.assets, archive) }},
		"no checksums":     {"v1.2.3", "", "No release of this tag", func(r *release) { delete(r.assets, r.checksums) }},
		"no checksum":      {"v1.2.3", "", "::warning", func(r *release) { r.assets[r.checksums] = "" }},
		"a 32-bit runner":  {"v1.2.3", "", "no binary for this processor", func(r *release) { r.env["RUNNER_ARCH"] = "X86" }},
		"another checksum": {"v1.2.3", "", "::warning", func(r *release) { _, r.assets[archive] = archiveOf(r.t, "linux", "another") }},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRelease(t)
			if test.change != nil {
				test.change(r)
			}
			find := r.find(test.ref, test.token).want(t, 0, test.message)
			if _, err := os.Stat(find.outputs["binary"]); err == nil || find.outputs["found"] != "false" {
				t.Errorf("a binary is used: %s", find.written)
			}
		})
	}
}

func TestTheCacheKeyFollowsWhatIsBuilt(t *testing.T) {
	s := newShell(t)
	must(t, os.CopyFS(filepath.Join(s.dir, "one", "deploy", "action"), os.DirFS("action")))
	s.write("one/main.go", "package main")
	key := func(copyName, processor string) string {
		return s.run("bash "+copyName+"/deploy/action/find.sh",
			env{"ACTION_REPOSITORY": "", "ACTION_REF": "", "RUNNER_OS": "Linux", "RUNNER_ARCH": processor}).outputs["key"]
	}
	first := key("one", "X64")
	if key("one", "ARM64") == first {
		t.Error("two processors share a key")
	}
	for change, same := range map[string]bool{
		"touch main.go": true,
		"mkdir testdata .git && touch a_test.go testdata/a .git/index": true,
		"echo >>main.go":                   false,
		"mv main.go main_windows.go":       false,
		"touch go.sum":                     false,
		"mkdir docs && touch docs/rule.md": false,
		"echo >>deploy/action/build.sh":    false,
	} {
		s.run("rm -rf two && cp -r one two && cd two && "+change, nil)
		if got := key("two", "X64") == first; got != same {
			t.Errorf("after %q the key is the same: %v, want %v", change, got, same)
		}
	}
}
