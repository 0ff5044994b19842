// Command cutspec cuts GitHub's OpenAPI description down to the operations of the fake GitHub, so that tests load it
// in a moment. It reads standard input and writes standard output.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"steadyplan/internal/fakegithub"
)

type object = map[string]any

type description struct {
	OpenAPI    string                       `json:"openapi"`
	Info       object                       `json:"info"`
	Paths      map[string]map[string]object `json:"paths"`
	Components map[string]object            `json:"components"`
}

func main() {
	var whole description
	if err := json.NewDecoder(os.Stdin).Decode(&whole); err != nil {
		log.Fatal(err)
	}
	part, err := cut(whole, fakegithub.Operations())
	if err != nil {
		log.Fatal(err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(part); err != nil {
		log.Fatal(err)
	}
}

// cut keeps what describes the requests of the operations.
func cut(whole description, ids []string) (description, error) {
	part := description{whole.OpenAPI, whole.Info, map[string]map[string]object{}, map[string]object{}}
	for path, methods := range whole.Paths {
		for method, operation := range methods {
			i := slices.Index(ids, fmt.Sprint(operation["operationId"]))
			if i < 0 {
				continue
			}
			ids = slices.Delete(ids, i, i+1)
			operation["responses"] = object{}
			if part.Paths[path] == nil {
				part.Paths[path] = map[string]object{}
			}
			part.Paths[path][method] = operation
			part.copyComponents(whole, operation)
		}
	}
	if len(ids) > 0 {
		return part, fmt.Errorf("the description has no operation %s", strings.Join(ids, ", "))
	}
	return part, nil
}

// copyComponents copies all that a value refers to, directly or not.
func (d description) copyComponents(from description, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			d.copyComponents(from, item)
		}
	case object:
		for _, item := range value {
			d.copyComponents(from, item)
		}
		ref, _ := value["$ref"].(string)
		kind, name, found := strings.Cut(strings.TrimPrefix(ref, "#/components/"), "/")
		if !found || d.Components[kind][name] != nil {
			return
		}
		if d.Components[kind] == nil {
			d.Components[kind] = object{}
		}
		d.Components[kind][name] = from.Components[kind][name]
		d.copyComponents(from, from.Components[kind][name])
	}
}
