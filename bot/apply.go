package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
	"steadyplan/templates"
)

// fixes returns those that the button commits: as with steadyplan fix, the fixes of errors and warnings.
func (a *assessment) fixes() []*finding.Fix {
	var fixes []*finding.Fix
	seen := map[*finding.Fix]bool{nil: true}
	for _, f := range a.report.Findings {
		if f.Severity == finding.Notice || f.Accepted != nil || seen[f.Fix] {
			continue
		}
		if seen[f.Fix] = true; !slices.ContainsFunc(f.Fix.Edits, func(edit finding.Edit) bool { return !a.mayCommit(edit.File) }) {
			fixes = append(fixes, f.Fix)
		}
	}
	return fixes
}

// lacksPlans reports whether a plan is unseen, which a fix to a shared module or workspace might harm.
func (a *assessment) lacksPlans() bool {
	return len(a.verdict.Waits)+len(a.verdict.Problems)+len(a.report.Problems) > 0
}

// mayCommit allows Terraform and Terragrunt files only, and none behind a link, which a commit would replace with a copy.
func (a *assessment) mayCommit(name string) bool {
	target, err := a.head.Resolve(name)
	return err == nil && target == name && !strings.HasPrefix(name, ".github/") &&
		(source.IsConfig(name) || source.IsVarFile(name) || a.layout.IsUnitConfig(name))
}

// applyFixes answers the button with one commit, or with the reason why there is none.
func (t *task) applyFixes(ctx context.Context) error {
	allowed, err := t.repo.CanWrite(ctx, t.job.Sender)
	if err != nil {
		return err
	}
	if !allowed {
		return t.reply(ctx, finding.Textf("Only someone with write access can apply fixes."))
	}
	pull, err := t.repo.Pull(ctx, t.job.Pull)
	if err != nil {
		return err
	}
	switch {
	case !pull.Open():
		return t.reply(ctx, finding.Textf("This pull request is closed, so no fix was applied."))
	case pull.Head.SHA != t.job.SHA:
		return t.branchMoved(ctx, pull)
	}
	a, err := t.assessOnly(ctx, pull)
	if err != nil {
		return err
	}
	fixes := a.fixes()
	switch {
	case a.lacksPlans():
		return t.reply(ctx, finding.Textf("No fix was applied: a fix must suit every plan, and some are missing or still to come. The check says which."))
	case len(fixes) == 0:
		return t.reply(ctx, finding.Textf("The plans of %s that can be read now call for no fix.", short(a.sha)))
	case pull.FromFork():
		return t.showPatch(ctx, a, finding.Textf("steadyplan never commits to a fork."))
	}
	files, err := edit.Apply(a.head, fixes...)
	if err != nil {
		return err
	}
	err = t.repo.Commit(ctx, pull.Head, commitHeadline, t.commitBody(fixes), files)
	switch {
	case hub.Forbidden(err):
		return t.showPatch(ctx, a, finding.Textf("steadyplan may not commit to this branch: it lacks the permission %s, or a rule protects the branch.", finding.Code("contents: write")))
	case hub.Refused(err):
		if now, err := t.repo.Pull(ctx, pull.Number); err == nil && now.Head.SHA != pull.Head.SHA {
			return t.branchMoved(ctx, now)
		}
		return t.showPatch(ctx, a, finding.Textf("The commit was refused: %s.", finding.Code(err.Error())))
	default:
		return err
	}
}

const commitHeadline = "Apply steadyplan's fixes"

// commitBody holds no name from the plan or the source: in a commit message it could close an issue or skip the workflows.
func (t *task) commitBody(fixes []*finding.Fix) string {
	return fmt.Sprintf("%d %s for the plans of %s, asked for by %s.", len(fixes), finding.Plural(len(fixes), "fix", "fixes"), short(t.job.SHA), t.job.Sender)
}

// branchMoved says nothing when the new head is the commit that was asked for, as after a retry or a double click.
func (t *task) branchMoved(ctx context.Context, pull *hub.Pull) error {
	if head, err := t.repo.ReadCommit(ctx, pull.Head.SHA); err == nil && head.Parent() == t.job.SHA && strings.HasPrefix(head.Message, commitHeadline) {
		return nil
	}
	return t.reply(ctx, finding.Textf("No fix was applied: the branch has moved since %s. Use the button on the newest commit's check.", short(t.job.SHA)))
}

func (t *task) showPatch(ctx context.Context, a *assessment, why finding.Text) error {
	patch, err := edit.Diff(a.head, a.fixes()...)
	if err != nil {
		return err
	}
	text := templates.Inline(why) + " Run `steadyplan fix` on the plans"
	shown := templates.Fence("diff", strings.ReplaceAll(templates.PrintableLines(patch), "<!--", "<\u2060!--"))
	if len(shown) > reportBudget {
		return t.post(ctx, marker.Comment{}, text+": the patch is too long to show here.\n")
	}
	return t.post(ctx, marker.Comment{}, text+", or apply this patch:\n\n"+shown)
}
