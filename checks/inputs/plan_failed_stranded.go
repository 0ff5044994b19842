package inputs

import (
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
)

const mostStranded = 20

// stranded returns the object that has lost its provider configuration, and that configuration.
// Terraform names both only in the detail.
func (f *failure) stranded() (address, configuration string, ok bool) {
	rest, ok := strings.CutPrefix(f.Detail, "To work with ")
	address, rest, _ = strings.Cut(rest, " its original provider ")
	_, rest, _ = strings.Cut(rest, " at ")
	configuration, _, _ = strings.Cut(rest, " is required")
	if strings.HasSuffix(address, ")") {
		address = address[:max(0, strings.LastIndex(address, " ("))]
	}
	return address, configuration, ok
}

// describeStranded makes one finding of Terraform's error for each object.
func describeStranded(in *rule.Run, failures []*failure) finding.Finding {
	result := finding.Finding{Subject: failures[0].subject}
	var configurations []string
	for _, f := range failures {
		address, configuration, _ := f.stranded()
		result.Addresses, configurations = append(result.Addresses, address), append(configurations, configuration)
	}
	result.AddressesOutsideID = true
	slices.Sort(result.Addresses)
	slices.Sort(configurations)
	result.Addresses, configurations = slices.Compact(result.Addresses), slices.Compact(configurations)
	for _, text := range result.Addresses {
		if address, err := addrs.ParseAddress(text); err == nil && result.File == "" {
			result.Location = in.Locate(address)
		}
	}
	count := len(result.Addresses)
	result.Summary = finding.Textf("The plan fails: %d %s lost %s provider configuration.", count,
		finding.Plural(count, "object in the state has", "objects in the state have"), finding.Plural(count, "its", "their"))
	result.Detail = finding.Textf("%s %s made with %s, which %s gone.", finding.Names(result.Addresses, mostStranded), finding.Plural(count, "was", "were"),
		finding.Names(configurations, mostNames), finding.Plural(len(configurations), "is", "are"))
	result.Advice = finding.Textf("Give each object that lives on at another address a %s block. For one that is meant to go, keep its provider configuration until an apply has destroyed it.",
		code("moved"))
	return result
}
