package fakegithub_test

import (
	"net/http"
	"testing"
	"time"

	fake "steadyplan/internal/fakegithub"
)

func TestEachCredentialOpensOnlyItsOwnOperations(t *testing.T) {
	w := newWorld(t, fake.Options{}, nil)
	w.asApp().get("/app").has(object{"slug": "steadyplan"})
	w.get("~").has(object{"default_branch": "main"})

	w.get("/app").expect(http.StatusUnauthorized)
	w.asApp().get("~").expect(http.StatusUnauthorized)
	w.as("").get("~").expect(http.StatusUnauthorized)
	w.as(w.jwt(w.App().ID+1, time.Minute)).get("/app").expect(http.StatusUnauthorized)
	w.as(w.jwt(w.App().ID, -time.Second)).get("/app").expect(http.StatusUnauthorized)
	w.as(w.jwt(w.App().ID, time.Hour)).get("/app").expect(http.StatusUnauthorized)
	w.RevokeTokens()
	w.get("~").expect(http.StatusUnauthorized)
}

func TestTokensCanBeNarrowedButNotWidened(t *testing.T) {
	w := newWorld(t, fake.Options{}, nil)
	w.NewRepo("example/other", nil)
	narrow := w.as(w.newToken(object{"repository_ids": []int64{w.repo.ID}, "permissions": object{"contents": "read"}}).text("token"))
	narrow.get("~/git/trees/main").expect(http.StatusOK)
	narrow.get("~/pulls").expect(http.StatusForbidden)
	narrow.get("/repos/example/other").expect(http.StatusNotFound)
	w.newToken(object{"permissions": object{"actions": "write"}}).expect(http.StatusUnprocessableEntity)

	w.SetAppPermission("contents", "")
	narrow.get("~/git/trees/main").expect(http.StatusForbidden)
}

func TestRolesMapToPermissions(t *testing.T) {
	w := newWorld(t, fake.Options{}, nil)
	for role, permission := range map[string]string{"admin": "admin", "maintain": "write", "triage": "read", "none": "none"} {
		w.repo.SetRole("someone", role)
		w.get("~/collaborators/someone/permission").has(object{"permission": permission, "role_name": role})
	}
	w.repo.SetRole("someone", "unknown")
	w.get("~/collaborators/someone/permission").expect(http.StatusNotFound)
}

func TestEnterpriseHasItsOwnPathsAndNoDigests(t *testing.T) {
	w := newWorld(t, fake.Options{Enterprise: true}, nil)
	run := w.repo.OpenPull(fake.PullOptions{}).Plan(fake.Files{"plan.json": "{}"})
	w.get("%s/api/v3/repos/example/infra/actions/runs/%d/artifacts", w.WebURL, run.ID).has(object{"total_count": 1, "artifacts.0.digest": nil})
	w.post(w.WebURL+"/api/graphql", object{"query": `{__typename}`}).has(object{"data.__typename": "Query"})
	w.expectViolations(0)

	w.get("%s/repos/example/infra", w.WebURL).expect(http.StatusNotFound)
	w.post(w.WebURL+"/api/v3/graphql", nil).expect(http.StatusNotFound)
	w.expectViolations(2)
}
