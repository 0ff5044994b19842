package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// files has texts by their path.
type files = map[string]string

// pull is a pull request: the source on both sides, and the plans of its head by name.
type pull struct {
	base, head files
	plans      map[string]fields
}

func (p pull) write(folder string) error {
	// What an earlier run left behind would be checked too.
	if entries, _ := os.ReadDir(folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty", folder)
	}
	plans := files{}
	for name, plan := range p.plans {
		data, err := json.Marshal(plan)
		if err != nil {
			return err
		}
		plans[name+".json"] = string(data)
	}
	for part, texts := range map[string]files{"base": p.base, "head": p.head, "plans": plans} {
		for name, text := range texts {
			file := filepath.Join(folder, part, name)
			if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
