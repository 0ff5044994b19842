// Command decode unmarshals a plan with terraform-json and does nothing else. It is the benchmark's yardstick.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	tfjson "github.com/hashicorp/terraform-json"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: decode PLAN")
	}
	data, err := os.ReadFile(os.Args[1]) //nolint:gosec // Reading the named file is its purpose.
	if err != nil {
		log.Fatal(err)
	}
	var plan tfjson.Plan
	if err := json.Unmarshal(data, &plan); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(plan.ResourceChanges))
}
