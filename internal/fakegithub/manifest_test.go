package fakegithub

import (
	"strings"
	"testing"

	"steadyplan/deploy"
)

// The flow itself is tested with its client, in internal/setup.
func TestAManifestNeedsAPermissionForEachEvent(t *testing.T) {
	manifest := deploy.AppManifest()
	manifest.URL, manifest.Hook.URL = "https://example.com", "https://example.com/webhook"
	if problem := manifestProblem(manifest); problem != "" {
		t.Errorf("our manifest is refused: %s", problem)
	}
	delete(manifest.Permissions, "issues")
	if problem := manifestProblem(manifest); !strings.Contains(problem, "issue_comment") {
		t.Errorf("without issues: %q", problem)
	}
}
