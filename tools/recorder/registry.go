package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"path"
)

const modulesPath = "/modules/"

// moduleRegistry speaks the module registry protocol over folders NAME/VERSION, whatever the namespace and system.
func moduleRegistry(modules fs.FS) http.Handler {
	const module = "GET " + modulesPath + "{namespace}/{name}/{system}/"
	routes := http.NewServeMux()
	routes.HandleFunc(module+"versions", func(w http.ResponseWriter, r *http.Request) {
		folders, err := fs.ReadDir(modules, r.PathValue("name"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		var versions []any
		for _, folder := range folders {
			versions = append(versions, map[string]string{"version": folder.Name()})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"modules": []any{map[string]any{"versions": versions}}})
	})
	routes.HandleFunc(module+"{version}/download", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Terraform-Get", "./module.tar.gz")
		w.WriteHeader(http.StatusNoContent)
	})
	routes.HandleFunc(module+"{version}/module.tar.gz", func(w http.ResponseWriter, r *http.Request) {
		data, err := archive(modules, path.Join(r.PathValue("name"), r.PathValue("version")))
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		_, _ = w.Write(data)
	})
	return routes
}

func archive(modules fs.FS, folder string) ([]byte, error) {
	module, err := fs.Sub(modules, folder)
	if err != nil {
		return nil, err
	}
	files, err := readTree(module)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	packed := tar.NewWriter(zipped)
	for name, text := range files {
		// The mode is not the file's own, so that a read-only case unpacks into files that can be replaced.
		if err := packed.WriteHeader(&tar.Header{Name: name, Size: int64(len(text)), Mode: 0o755}); err != nil {
			return nil, err
		}
		if _, err := packed.Write(text); err != nil {
			return nil, err
		}
	}
	err = errors.Join(packed.Close(), zipped.Close())
	return data.Bytes(), err
}
