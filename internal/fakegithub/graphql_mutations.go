package fakegithub

import (
	"fmt"
	"io/fs"
	"strings"
)

func (c *call) mutationRoot() object {
	return object{
		"__typename":            "Mutation",
		"createCommitOnBranch":  mutation(c, "contents:write", c.createCommitOnBranch),
		"resolveReviewThread":   mutation(c, "contents:write", func(in threadInput) (object, error) { return c.setResolved(in, true) }),
		"unresolveReviewThread": mutation(c, "contents:write", func(in threadInput) (object, error) { return c.setResolved(in, false) }),
		"minimizeComment":       mutation(c, "pull_requests:write", func(in subjectInput) (object, error) { return c.setMinimized(in, true) }),
		"unminimizeComment":     mutation(c, "pull_requests:write", func(in subjectInput) (object, error) { return c.setMinimized(in, false) }),
	}
}

func mutation[T any](c *call, permission string, work func(T) (object, error)) resolver {
	return func(args object) (any, error) {
		in, err := decodeArgs[struct{ Input T }](args)
		if err != nil {
			return nil, err
		}
		if !c.may(permission) {
			return nil, errForbidden
		}
		payload, err := work(in.Input)
		if err != nil {
			return nil, err
		}
		payload["clientMutationId"] = nil
		return payload, nil
	}
}

func unprocessable(format string, args ...any) error {
	return graphQLError{Type: "UNPROCESSABLE", Message: fmt.Sprintf(format, args...)}
}

type threadInput struct{ ThreadID string }

func (c *call) setResolved(in threadInput, resolved bool) (object, error) {
	kind, _, first := c.lookUp(in.ThreadID)
	if first == nil || kind != "PRRT" {
		return nil, unresolved(in.ThreadID)
	}
	first.Resolved, first.resolver = resolved, c.app.Login()
	return object{"thread": first.threadNode()}, nil
}

type subjectInput struct{ SubjectID, Classifier string }

func (c *call) setMinimized(in subjectInput, minimized bool) (object, error) {
	switch kind, comment, inline := c.lookUp(in.SubjectID); {
	case minimized && in.Classifier == "":
		return nil, unprocessable("A classifier is required.")
	case comment != nil:
		comment.Minimized = minimized
	case inline != nil && kind == "PRRC":
		inline.Minimized = minimized
	default:
		return nil, unresolved(in.SubjectID)
	}
	node, err := c.node(in.SubjectID)
	return object{"minimizedComment": node, "unminimizedComment": node}, err
}

type commitInput struct {
	Branch          struct{ RepositoryNameWithOwner, BranchName string }
	ExpectedHeadOid string
	Message         struct{ Headline, Body string }
	FileChanges     struct {
		Additions []struct {
			Path     string
			Contents []byte // base64 in JSON
		}
		Deletions []struct{ Path string }
	}
}

func (c *call) createCommitOnBranch(in commitInput) (object, error) {
	repo := c.visibleRepo(in.Branch.RepositoryNameWithOwner)
	if repo == nil {
		return nil, errForbidden
	}
	branch := strings.TrimPrefix(in.Branch.BranchName, "refs/heads/")
	parent := repo.branches[branch]
	switch {
	case parent == nil:
		return nil, unresolved(branch)
	case parent.sha != in.ExpectedHeadOid:
		return nil, graphQLError{
			Type:    "STALE_DATA",
			Message: fmt.Sprintf("Expected branch to point to %q but it did not. Pull and try again.", in.ExpectedHeadOid),
		}
	case in.Message.Headline == "":
		return nil, unprocessable("A commit message headline is required.")
	}
	changes, err := in.changes(parent)
	if err != nil {
		return nil, err
	}
	head := repo.newCommit(parent, c.app.Login(), strings.TrimSpace(in.Message.Headline+"\n\n"+in.Message.Body), changes)
	repo.moveBranch(branch, head, c.app.Login())
	node := commitNode(head.sha)
	node["url"], node["abbreviatedOid"] = repo.webURL("/commit/%s", head.sha), head.sha[:7]
	return object{"commit": node}, nil
}

// changes makes every addition a plain file, even where a symbolic link was: the input has no modes.
func (in commitInput) changes(parent *commit) (Files, error) {
	changes := Files{}
	for _, addition := range in.FileChanges.Additions {
		if !fs.ValidPath(addition.Path) {
			return nil, unprocessable("The path %q is not valid.", addition.Path)
		}
		changes[addition.Path] = string(addition.Contents)
	}
	for _, deletion := range in.FileChanges.Deletions {
		if parent.files[deletion.Path] == nil {
			return nil, unprocessable("A path was requested for deletion which does not exist: %q.", deletion.Path)
		}
		changes[deletion.Path] = Deleted
	}
	if len(changes) != len(in.FileChanges.Additions)+len(in.FileChanges.Deletions) {
		return nil, unprocessable("Paths in a set of file changes must be unique.")
	}
	return changes, nil
}
