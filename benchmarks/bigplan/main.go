// Command bigplan writes a made-up plan of any size in the form of terraform show -json, always with the same bytes.
// Given a folder, it writes a whole pull request there: base/, head/ and plans/.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"strconv"
)

var errUsage = errors.New(`usage: bigplan quiet|rename|shift|grants|twins RESOURCES
       bigplan shift|module|blocks|members|roots RESOURCES FOLDER (at least 20 resources)`)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return errUsage
	}
	fill, propose := planKinds[args[0]], pullKinds[args[0]]
	n, err := strconv.Atoi(args[1])
	switch {
	case err != nil:
		return errUsage
	case len(args) == 2 && fill != nil && n >= 2:
		var p builder
		fill(&p, n)
		return json.NewEncoder(os.Stdout).Encode(p.document())
	case len(args) == 3 && propose != nil && n >= 20:
		return propose(n).write(args[2])
	default:
		return errUsage
	}
}
