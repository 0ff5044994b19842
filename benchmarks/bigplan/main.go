// Command bigplan writes a made-up plan of any size in the form of terraform show -json, always with the same bytes.
package main

import (
	"encoding/json"
	"log"
	"os"
	"strconv"
)

func main() {
	const usage = "usage: bigplan quiet|rename|shift|grants|twins RESOURCES"
	if len(os.Args) != 3 {
		log.Fatal(usage)
	}
	fill := planKinds[os.Args[1]]
	n, err := strconv.Atoi(os.Args[2])
	if fill == nil || err != nil || n < 2 {
		log.Fatal(usage)
	}
	var p builder
	fill(&p, n)
	if err := json.NewEncoder(os.Stdout).Encode(p.document()); err != nil {
		log.Fatal(err)
	}
}
