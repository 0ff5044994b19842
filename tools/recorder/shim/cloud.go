package shim

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
)

//go:embed answers.json
var commonAnswers []byte

// Cloud is what the shim knows in place of a cloud.
type Cloud struct {
	Answers Answers
	// Objects can be imported.
	Objects []Object
}

// Answers are templates for the values that a plan leaves unknown, by a pattern of resource types and then by attribute.
type Answers map[string]map[string]string

// Object is a resource's attributes, as a state file has them.
type Object map[string]json.RawMessage

// NewCloud lays a case's own answers over those of answers.json.
func NewCloud(own Answers, objects []Object) (Cloud, error) {
	cloud := Cloud{Objects: objects}
	if err := json.Unmarshal(commonAnswers, &cloud.Answers); err != nil {
		return Cloud{}, fmt.Errorf("answers.json: %w", err)
	}
	for pattern, templates := range own {
		if cloud.Answers[pattern] == nil {
			cloud.Answers[pattern] = map[string]string{}
		}
		maps.Copy(cloud.Answers[pattern], templates)
	}
	return cloud, nil
}
