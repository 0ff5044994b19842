package fakegithub

import (
	"net/http"
	"slices"
	"strings"
)

// route is one REST operation.
type route struct {
	op      string // its id in GitHub's OpenAPI description
	pattern string // "~" stands for /repos/{owner}/{repo}
	access  string // asAnyone, asApp, or the "name:level" that an installation token needs
	handle  func(*call) reply
}

const (
	asAnyone       = "anyone"
	asApp          = "jwt"
	asInstallation = "metadata:read"
)

func routes() []route {
	return []route{
		{"apps/create-from-manifest", "POST /app-manifests/{code}/conversions", asAnyone, (*call).convertManifest},
		{"apps/get-authenticated", "GET /app", asApp, (*call).getApp},
		{"apps/list-installations", "GET /app/installations", asApp, (*call).listInstallations},
		{"apps/get-installation", "GET /app/installations/{id}", asApp, (*call).getInstallation},
		{"apps/create-installation-access-token", "POST /app/installations/{id}/access_tokens", asApp, (*call).createToken},
		{"apps/list-webhook-deliveries", "GET /app/hook/deliveries", asApp, (*call).listDeliveries},
		{"apps/redeliver-webhook-delivery", "POST /app/hook/deliveries/{id}/attempts", asApp, (*call).redeliver},

		{"repos/get", "GET ~", asInstallation, (*call).getRepo},
		{"repos/get-collaborator-permission-level", "GET ~/collaborators/{user}/permission", asInstallation, (*call).getPermission},
		{"repos/get-branch", "GET ~/branches/{ref...}", "contents:read", (*call).getBranch},
		{"repos/get-commit", "GET ~/commits/{ref}", "contents:read", (*call).getCommit},
		{"repos/compare-commits", "GET ~/compare/{basehead...}", "contents:read", (*call).compare},
		{"repos/get-content", "GET ~/contents/{path...}", "contents:read", (*call).getContent},
		{"repos/download-tarball-archive", "GET ~/tarball/{ref...}", "contents:read", (*call).downloadTarball},
		{"git/get-ref", "GET ~/git/ref/{ref...}", "contents:read", (*call).getRef},
		{"git/get-commit", "GET ~/git/commits/{ref}", "contents:read", (*call).getGitCommit},
		{"git/get-tree", "GET ~/git/trees/{ref...}", "contents:read", (*call).getTree},
		{"git/get-blob", "GET ~/git/blobs/{sha}", "contents:read", (*call).getBlob},

		{"pulls/list", "GET ~/pulls", "pull_requests:read", (*call).listPulls},
		{"pulls/get", "GET ~/pulls/{pull}", "pull_requests:read", (*call).getPull},
		{"pulls/list-files", "GET ~/pulls/{pull}/files", "pull_requests:read", (*call).listFiles},
		{"repos/list-pull-requests-associated-with-commit", "GET ~/commits/{ref}/pulls", "pull_requests:read", (*call).listPullsOfCommit},

		{"pulls/list-reviews", "GET ~/pulls/{pull}/reviews", "pull_requests:read", (*call).listReviews},
		{"pulls/create-review", "POST ~/pulls/{pull}/reviews", "pull_requests:write", (*call).createReview},
		{"pulls/list-review-comments", "GET ~/pulls/{pull}/comments", "pull_requests:read", (*call).listReviewComments},
		{"pulls/create-review-comment", "POST ~/pulls/{pull}/comments", "pull_requests:write", (*call).createReviewComment},
		{"pulls/update-review-comment", "PATCH ~/pulls/comments/{id}", "pull_requests:write", (*call).updateReviewComment},
		{"pulls/delete-review-comment", "DELETE ~/pulls/comments/{id}", "pull_requests:write", (*call).deleteReviewComment},

		{"issues/list-events", "GET ~/issues/{pull}/events", "pull_requests:read", (*call).listIssueEvents},
		{"issues/list-comments", "GET ~/issues/{pull}/comments", "pull_requests:read", (*call).listComments},
		{"issues/create-comment", "POST ~/issues/{pull}/comments", "pull_requests:write", (*call).createComment},
		{"issues/get-comment", "GET ~/issues/comments/{id}", "pull_requests:read", (*call).getComment},
		{"issues/update-comment", "PATCH ~/issues/comments/{id}", "pull_requests:write", (*call).updateComment},
		{"issues/delete-comment", "DELETE ~/issues/comments/{id}", "pull_requests:write", (*call).deleteComment},
		{"reactions/list-for-issue-comment", "GET ~/issues/comments/{id}/reactions", "pull_requests:read", (*call).listReactions},
		{"reactions/create-for-issue-comment", "POST ~/issues/comments/{id}/reactions", "pull_requests:write", (*call).createReaction},

		{"checks/create", "POST ~/check-runs", "checks:write", (*call).createCheck},
		{"checks/get", "GET ~/check-runs/{id}", "checks:read", (*call).getCheck},
		{"checks/update", "PATCH ~/check-runs/{id}", "checks:write", (*call).updateCheck},
		{"checks/list-annotations", "GET ~/check-runs/{id}/annotations", "checks:read", (*call).listAnnotations},
		{"checks/list-for-ref", "GET ~/commits/{ref}/check-runs", "checks:read", (*call).listChecks},

		{"actions/list-workflow-runs-for-repo", "GET ~/actions/runs", "actions:read", (*call).listRuns},
		{"actions/get-workflow-run", "GET ~/actions/runs/{id}", "actions:read", (*call).getRun},
		{"actions/list-workflow-run-artifacts", "GET ~/actions/runs/{id}/artifacts", "actions:read", (*call).listArtifacts},
		{"actions/download-artifact", "GET ~/actions/artifacts/{id}/zip", "actions:read", (*call).downloadArtifact},
	}
}

// Operations lists the ids of the REST operations that the server has.
func Operations() []string {
	var ops []string
	for _, r := range routes() {
		ops = append(ops, r.op)
	}
	return ops
}

// otherOperations name the requests that are not REST, for faults and counts.
var otherOperations = []string{
	"graphql/repository", "graphql/node", "graphql/nodes", "graphql/createCommitOnBranch", "graphql/resolveReviewThread",
	"graphql/unresolveReviewThread", "graphql/minimizeComment", "graphql/unminimizeComment", opBlobArtifact, opBlobTarball,
}

// mustBeOperation keeps a misspelt fault or count from making a test pass for nothing.
func mustBeOperation(op string) {
	if op != "" && !slices.Contains(Operations(), op) && !slices.Contains(otherOperations, op) {
		panic("fakegithub: no operation " + op)
	}
}

func (s *Server) apiHost() http.Handler {
	// Paths such as issues/comments/{id} and issues/{pull}/comments overlap, which one ServeMux refuses.
	// So those with a literal "comments" in that place get a mux of their own, which is asked first.
	first, rest := http.NewServeMux(), http.NewServeMux()
	for _, r := range routes() {
		method, path, _ := strings.Cut(r.pattern, " ")
		mux := rest
		if strings.Contains(path, "/comments/{id}") {
			mux = first
		}
		mux.Handle(method+" "+s.restPrefix()+strings.Replace(path, "~", "/repos/{owner}/{repo}", 1), s.handler(r))
	}
	rest.Handle("POST "+s.graphQLPath(), s.handler(route{op: opGraphQL, access: asInstallation, handle: (*call).graphQL}))
	s.routePages(rest)
	rest.Handle("/", s.handler(route{op: "unknown", access: asAnyone, handle: (*call).unknown}))
	first.Handle("/", rest)
	return first
}

func (c *call) unknown() reply {
	c.violate("%s %s is no operation that the fake GitHub has", c.req.Method, c.req.URL.Path)
	return notFound()
}
