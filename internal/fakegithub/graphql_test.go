package fakegithub_test

import (
	"testing"

	fake "steadyplan/internal/fakegithub"
)

func TestCreateCommitOnBranch(t *testing.T) {
	w, pull := twoHunks(t)
	commit := func(repo, head string) answer {
		return w.graphQL(`mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }`,
			object{"input": object{
				"branch":          object{"repositoryNameWithOwner": repo, "branchName": pull.Branch},
				"expectedHeadOid": head, "message": object{"headline": "Fix"},
				"fileChanges": object{"additions": []object{{"path": "moved.tf", "contents": []byte("moved")}}},
			}})
	}
	old := pull.Head()
	commit("contributor/infra", old).has(object{"errors.0.type": "FORBIDDEN"})
	oid := commit("example/infra", old).text("data.createCommitOnBranch.commit.oid")
	w.lastEvent("pull_request").has(object{"action": "synchronize", "before": old, "after": oid, "sender.type": "Bot"})
	if files := pull.Files(); files["moved.tf"] != "moved" || len(files) != 3 {
		t.Errorf("the head has %v", files)
	}
	commit("example/infra", old).has(object{"errors.0.type": "STALE_DATA", "data.createCommitOnBranch": nil})
	w.SetAppPermission("contents", "read")
	commit("example/infra", oid).has(object{"errors.0.type": "FORBIDDEN"})
	if pull.Head() != oid || w.Count("graphql/createCommitOnBranch") != 4 {
		t.Error("a refused commit landed, or was not counted")
	}
}

func TestThreadsPageResolveAndMinimize(t *testing.T) {
	w, pull := twoHunks(t)
	w.review(object{"line": 5}, object{"line": 20})
	pull.Reply(pull.ReviewComments()[0].ID, fake.Author, "why?")
	const at = "data.repository.pullRequest.threads."
	threads := func(size int, after any) answer {
		return w.graphQL(`query($size: Int, $after: String) { repository(owner: "example", name: "infra") { pullRequest(number: 1) {
			threads: reviewThreads(first: $size, after: $after) {
				nodes { id comments(first: 5) { nodes { id ... on Comment { author { login } } } } } pageInfo { hasNextPage endCursor }
			} } } }`, object{"size": size, "after": after})
	}
	threads(101, nil).has(object{"errors.0.type": "EXCESSIVE_PAGINATION"})
	first := threads(1, nil).has(object{
		at + "pageInfo.hasNextPage": true, at + "nodes.0.comments.nodes.#": 2, at + "nodes.0.comments.nodes.0.author.login": "steadyplan",
	})
	threads(1, first.text(at+"pageInfo.endCursor")).has(object{at + "pageInfo.hasNextPage": false, at + "nodes.0.comments.nodes.#": 1})

	const resolve = `mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }`
	thread, comment := object{"id": first.text(at + "nodes.0.id")}, object{"id": first.text(at + "nodes.0.comments.nodes.0.id")}
	w.graphQL(resolve, comment).has(object{"errors.0.type": "NOT_FOUND"})
	w.graphQL(resolve, thread).has(object{"data.resolveReviewThread.thread.isResolved": true})
	w.SetAppPermission("contents", "read")
	w.graphQL(resolve, thread).has(object{"errors.0.type": "FORBIDDEN"})
	w.graphQL(`mutation($id: ID!) { minimizeComment(input: {subjectId: $id, classifier: OUTDATED}) { clientMutationId } }`, comment)
	if got := pull.ReviewComments(); !got[0].Resolved || !got[0].Minimized || got[1].Resolved {
		t.Errorf("the comments are %+v", got)
	}
	w.expectViolations(0)
	w.graphQL(`{ viewer { login } }`, nil).has(object{"errors.#": 1})
	w.expectViolations(1)
}

func TestAMergeGroupHoldsThoseAheadOfIt(t *testing.T) {
	w, first := twoHunks(t)
	ahead := first.Enqueue()
	group := w.repo.OpenPull(fake.PullOptions{Files: fake.Files{"new.tf": "new"}}).Enqueue()
	w.lastEvent("merge_group").has(object{
		"action": "checks_requested", "merge_group.base_sha": ahead.HeadSHA, "merge_group.base_ref": "refs/heads/main",
		"merge_group.head_ref": "refs/heads/gh-readonly-queue/main/pr-2-" + ahead.HeadSHA,
	})
	w.get("~/compare/main...%s", group.HeadSHA).has(object{"commits.#": 2, "files.#": 2})

	const at = "data.repository.mergeQueue.entries.nodes."
	w.graphQL(`{ repository(owner: "example", name: "infra") { mergeQueue(branch: "main") { entries(first: 100) {
		nodes { position headCommit { oid } pullRequest { number } } } } } }`, nil).
		has(object{at + "#": 2, at + "1.position": 2, at + "1.headCommit.oid": group.HeadSHA, at + "0.pullRequest.number": 1})
}
