package hub

import (
	"context"
	"slices"
)

// SetResolved resolves or reopens the threads that start with these line comments. It needs contents: write.
func (r *Repo) SetResolved(ctx context.Context, pull int, comments []Comment, resolved bool) error {
	if len(comments) == 0 {
		return nil
	}
	mutation := `mutation($input: ResolveReviewThreadInput!) { resolveReviewThread(input: $input) { thread { id } } }`
	if !resolved {
		mutation = `mutation($input: UnresolveReviewThreadInput!) { unresolveReviewThread(input: $input) { thread { id } } }`
	}
	threads, err := r.threads(ctx, pull)
	if err != nil {
		return err
	}
	for _, thread := range threads {
		if thread.IsResolved != resolved && slices.ContainsFunc(comments, thread.startsWith) {
			if err := r.fold(ctx, mutation, map[string]string{"threadId": thread.ID}); err != nil {
				return err
			}
		}
	}
	return nil
}

// SetMinimized hides comments as outdated, or shows them again.
func (r *Repo) SetMinimized(ctx context.Context, comments []Comment, minimized bool) error {
	for _, comment := range comments {
		mutation := `mutation($input: UnminimizeCommentInput!) { unminimizeComment(input: $input) { clientMutationId } }`
		input := map[string]string{"subjectId": comment.NodeID}
		if minimized {
			mutation = `mutation($input: MinimizeCommentInput!) { minimizeComment(input: $input) { clientMutationId } }`
			input["classifier"] = "OUTDATED"
		}
		if err := r.fold(ctx, mutation, input); err != nil {
			return err
		}
	}
	return nil
}

type thread struct {
	ID         string
	IsResolved bool
	Comments   struct {
		Nodes []struct {
			ID         string
			DatabaseID int64
		}
	}
}

func (t thread) startsWith(comment Comment) bool {
	first := t.Comments.Nodes
	return len(first) > 0 && (first[0].DatabaseID == comment.ID || comment.NodeID != "" && first[0].ID == comment.NodeID)
}

func (r *Repo) threads(ctx context.Context, pull int) ([]thread, error) {
	const query = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { id isResolved comments(first: 1) { nodes { id databaseId } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`
	var all []thread
	variables := map[string]any{"owner": r.owner, "name": r.name, "number": pull}
	for {
		var data struct {
			Repository struct {
				PullRequest struct {
					ReviewThreads struct {
						Nodes    []thread
						PageInfo struct {
							HasNextPage bool
							EndCursor   string
						}
					}
				}
			}
		}
		if err := r.graphQL(ctx, query, variables, &data); err != nil {
			return nil, err
		}
		page := data.Repository.PullRequest.ReviewThreads
		if all = append(all, page.Nodes...); !page.PageInfo.HasNextPage || variables["after"] == page.PageInfo.EndCursor {
			return all, nil
		}
		variables["after"] = page.PageInfo.EndCursor
	}
}
