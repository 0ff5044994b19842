package source

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"steadyplan/checks/plan"
)

var versionNumber = regexp.MustCompile(`\d+(\.\d+)*`)

// ProviderPredates reports whether a provider is certain to be older than a release. A plan does not name the version,
// so it goes by the root's lock file and else by the constraints. The root may be nil.
func ProviderPredates(p *plan.Plan, root *Root, provider, release string) bool {
	least, err := version.NewVersion(release)
	if err != nil {
		return false
	}
	if locked, err := version.NewVersion(root.lockedVersion(provider)); err == nil {
		return locked.LessThan(least)
	}
	if p.Config == nil {
		return false
	}
	for _, config := range p.Config.ProviderConfigs {
		allowed, err := version.NewConstraint(config.VersionConstraint)
		if config.Name != provider || err != nil {
			continue
		}
		// If any later release is allowed, one of these is: a bound itself, the patch after it, or the newest there can be.
		candidates := []string{release, "9999"}
		for _, bound := range versionNumber.FindAllString(config.VersionConstraint, -1) {
			candidates = append(candidates, bound, bound+".1")
		}
		if !slices.ContainsFunc(candidates, func(text string) bool {
			candidate, err := version.NewVersion(text)
			return err == nil && !candidate.LessThan(least) && allowed.Check(candidate)
		}) {
			return true
		}
	}
	return false
}

func (r *Root) lockedVersion(provider string) string {
	if r == nil {
		return ""
	}
	data, _ := r.Repo.readData(path.Join(r.Home, ".terraform.lock.hcl"))
	// Only the head of a provider's block is read, so that no file can nest deeply enough to matter.
	_, block, _ := strings.Cut(string(data), "/"+provider+`" {`)
	block, _, _ = strings.Cut(block, "}")
	if found := lockedLine.FindStringSubmatch(block); found != nil {
		return found[1]
	}
	return ""
}

var lockedLine = regexp.MustCompile(`(?m)^\s*version\s*=\s*"([^"]+)"`)
