package bottest

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"steadyplan/internal/fakegithub"
	"steadyplan/internal/need"
)

func request(op, line, body string) fakegithub.Request {
	method, target, _ := strings.Cut(line, " ")
	address, _ := url.Parse(target)
	return fakegithub.Request{
		Op: op, Method: method, Path: address.Path, Query: address.Query(), Body: []byte(body),
		Header: http.Header{"Content-Type": {"application/json"}},
	}
}

// expect checks that a request is valid, or that the complaint about it holds some words.
func expect(t *testing.T, req fakegithub.Request, complaint string) {
	t.Helper()
	if err := Validate(req); (err == nil) != (complaint == "") || err != nil && !strings.Contains(err.Error(), complaint) {
		t.Errorf("%s %s %s: got %v, want %q", req.Method, req.Path, req.Body, err, complaint)
	}
}

func TestRequestsAreHeldToTheOpenAPIDescription(t *testing.T) {
	need.Path(t, OpenAPIVariable)
	check := func(fields string) fakegithub.Request {
		return request("checks/create", "POST /repos/o/r/check-runs", `{"name": "n", "head_sha": "abc"`+fields+`}`)
	}
	expect(t, check(`, "status": "completed", "conclusion": "failure"`), "")
	expect(t, check(`, "status": "completed", "conclusion": "bad"`), "conclusion")
	expect(t, check(`, "status": "queued", "actions": [{"label": "123456789012345678901", "description": "d", "identifier": "i"}]`), "label")
	expect(t, request("repos/get-content", "GET /repos/o/r/contents/.github/steadyplan.yml?ref=main", ""), "")
	expect(t, request("repos/get-content", "GET /repos/o/r/contents/a?branch=main", ""), `no parameter "branch"`)
	expect(t, request("repos/compare-commits", "GET /repos/o/r/compare/release/1.0...abc", ""), "")
	expect(t, request("pulls/list", "GET /repos/o/r/pulls?state=merged", ""), "state")
	expect(t, request("pulls/get", "GET /repos/o/r/pulls/one", ""), "pull_number")
	expect(t, request("pulls/get", "GET /repos/o/r/pull/1", ""), "is not GET")
	expect(t, request("issues/create-comment", "POST /repos/o/r/issues/1/comments", "null"), "required")
	expect(t, request("apps/create-installation-access-token", "POST /app/installations/1/access_tokens", "null\n"), "")
}

func TestGitHubHasEveryOperationOfTheFake(t *testing.T) {
	need.Path(t, OpenAPIVariable)
	operations, err := loadOperations()
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range fakegithub.Operations() {
		if _, described := operations[id]; !described {
			t.Errorf("%s is not described", id)
		}
	}
}

func TestQueriesAreHeldToTheGraphQLSchema(t *testing.T) {
	need.Path(t, GraphQLVariable)
	resolve := func(field, input string) fakegithub.Request {
		return request("graphql/resolveReviewThread", "POST /graphql", `{"variables": {"in": `+input+`}, "query":
			"mutation($in: ResolveReviewThreadInput!) { resolveReviewThread(input: $in) { thread { `+field+` } } }"}`)
	}
	expect(t, resolve("isResolved", `{"threadId": "T"}`), "")
	expect(t, resolve("resolved", `{"threadId": "T"}`), "resolved")
	expect(t, resolve("isResolved", `{"thread": "T"}`), "thread")
}
