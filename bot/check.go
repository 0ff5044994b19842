package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"steadyplan/bot/hub"
	"steadyplan/bot/marker"
	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/templates"
)

// lastWordTimeout is for reporting a failure, when the job's own time may be up.
const lastWordTimeout = 30 * time.Second

// record returns what the commit's newest check run stores.
func (t *task) record(ctx context.Context, sha string) (marker.Check, error) {
	runs, err := t.repo.Checks(ctx, sha)
	if err != nil || len(runs) == 0 {
		return marker.Check{}, err
	}
	return marker.ParseCheck(runs[len(runs)-1].ExternalID), nil
}

// onCommit lets one job at a time work on a commit's check.
func (t *task) onCommit(ctx context.Context, sha string, work func(marker.Check) error) error {
	return t.onCheck(ctx, sha, func() error {
		record, err := t.record(ctx, sha)
		if err != nil {
			return err
		}
		return work(record)
	})
}

// onCheck is onCommit for work that may have to do without the record.
func (t *task) onCheck(ctx context.Context, sha string, work func() error) error {
	return t.commits.hold(ctx, t.lockKey(sha), func() error {
		t.lastReviews.Delete(t.lockKey(sha))
		return work()
	})
}

func (t *task) lockKey(sha string) string { return fmt.Sprint(t.job.RepositoryID, "/", sha) }

// writeCheck makes the commit's newest check run show the content. A finished run cannot be reopened and its
// annotations cannot be removed, so other content takes a new run; so does a request that has not had one.
// The preface is shown too, but is no reason to write.
func (t *task) writeCheck(ctx context.Context, sha string, content hub.CheckContent, preface string, record marker.Check) error {
	record.Shown = marker.Digest(fmt.Sprintf("%#v", content))
	content.Output.Summary = preface + content.Output.Summary
	request := record.Request
	return t.clock.Retry(ctx, func() error {
		runs, err := t.repo.Checks(ctx, sha)
		if err != nil {
			return err
		}
		answered := request == "" || slices.ContainsFunc(runs, func(run hub.Check) bool { return marker.ParseCheck(run.ExternalID).Request == request })
		// Only a write that landed late leaves an unfinished run behind the newest. It makes way like any other.
		doubled := len(runs) > 1 && slices.ContainsFunc(runs[:len(runs)-1], func(run hub.Check) bool { return !run.Completed() })
		if len(runs) > 0 && answered && !doubled {
			newest, kept := runs[len(runs)-1], record
			stored := marker.ParseCheck(newest.ExternalID)
			kept.Request = stored.Request
			content.ExternalID, t.written = kept.String(), kept.String()
			switch same := stored.Shown == record.Shown && newest.Completed() == (content.Conclusion != ""); {
			case same && content.ExternalID == newest.ExternalID:
				return nil
			case same:
				// A run that will not take the record makes way for one that does.
				if err := t.repo.SetExternalID(ctx, newest.ID, content.ExternalID); !hub.Refused(err) {
					return err
				}
			case !newest.Completed():
				return t.repo.UpdateCheck(ctx, newest.ID, content)
			}
		}
		if err := t.cancel(ctx, runs, "Superseded", "A newer check run takes the place of this one."); err != nil {
			return err
		}
		content.ExternalID, t.written = record.String(), record.String()
		return t.created(t.repo.CreateCheck(ctx, sha, content))
	})
}

// cancel concludes the runs that are unfinished.
func (t *task) cancel(ctx context.Context, runs []hub.Check, title, summary string) error {
	for _, run := range runs {
		if run.Completed() {
			continue
		}
		// Should the commit be wanted again, its wait starts anew.
		record := marker.ParseCheck(run.ExternalID)
		record.Since = 0
		content := hub.CheckContent{ExternalID: record.String(), Conclusion: "cancelled", Output: hub.Output{Title: title, Summary: summary}}
		if err := t.repo.UpdateCheck(ctx, run.ID, content); err != nil {
			return err
		}
	}
	return nil
}

// overdue reports whether the check still waits although its time is up, which no retries may prolong.
func (t *task) overdue(ctx context.Context) bool {
	if !t.job.Ends || t.checked || t.head != t.job.SHA || t.clock.Now().Unix() < t.job.Due {
		return false
	}
	runs, err := t.repo.Checks(ctx, t.head)
	return err == nil && len(runs) > 0 && !runs[len(runs)-1].Completed()
}

// reportFailure says, where people are looking, that the job could not be done.
func (t *task) reportFailure(ctx context.Context, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWordTimeout)
	defer cancel()
	const mostCauseBytes = 1000
	reason := finding.Code(templates.Truncate(cause.Error(), mostCauseBytes))
	if t.job.Pull != 0 && (t.job.Kind == Comment || t.job.Kind == ApplyFixes) {
		return t.reply(ctx, finding.Textf("That could not be done: %s. Try again.", reason))
	}
	if t.head == "" || t.job.Kind == ApplyFixes {
		return errors.New("there is no check to report the failure on")
	}
	next := finding.Textf("Comment %s, or re-run this check, to try again.", finding.Code("/recheck"))
	if hub.Forbidden(cause) {
		next = finding.Sentences(finding.Textf("The App lacks a permission: grant it in the installation's settings."), next)
	}
	content := hub.CheckContent{Conclusion: "failure", Output: hub.Output{
		Title: "Not checked: the review failed", Summary: templates.Inline(finding.Textf("steadyplan gave up on this review: %s. %s", reason, next)),
	}}
	if settings, _, _ := t.readConfig(ctx, ""); settings.Mode == config.Report {
		content.Conclusion = "neutral"
	}
	return t.onCheck(ctx, t.head, func() error {
		record, err := t.record(ctx, t.head)
		if err == nil && t.job.Kind == Locate && record.Shown == "" {
			// Most commits that head no pull request are the default branch's, and have no check to fail.
			return nil
		}
		// Without them, the Re-run button would not know the commit for a merge queue's.
		record.GroupBase, record.Target = cmp.Or(record.GroupBase, t.job.BaseSHA), cmp.Or(record.Target, t.job.Target)
		if record.Request = ""; t.job.Kind == Rerun {
			record.Request = marker.Digest(t.job.request())
		}
		if err == nil {
			return t.writeCheck(ctx, t.head, content, "", record)
		}
		// Listing the runs may be the very call that keeps failing.
		return t.repo.CreateCheck(ctx, t.head, content)
	})
}
