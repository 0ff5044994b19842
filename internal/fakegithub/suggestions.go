package fakegithub

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Suggestion returns the lines, each with its newline, that the comment's first suggestion block proposes.
func (c ReviewComment) Suggestion() (text string, found bool) {
	var fence string // of the open block
	var inside strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(c.Body, "\r\n", "\n")) {
		marker, info := cutFence(line)
		switch {
		case fence == "" && marker != "":
			fence, found = marker, info == "suggestion"
		case fence != "" && info == "" && strings.HasPrefix(marker, fence):
			if found {
				return inside.String(), true
			}
			fence = ""
		case found:
			inside.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return inside.String(), found
}

// cutFence splits a line that could open or close a fenced block into its marker and what follows.
func cutFence(line string) (marker, info string) {
	trimmed := strings.TrimLeft(line, " ")
	if len(line)-len(trimmed) > 3 || !strings.HasPrefix(trimmed, "```") && !strings.HasPrefix(trimmed, "~~~") {
		return "", ""
	}
	rest := strings.TrimLeft(trimmed, trimmed[:1])
	return trimmed[:len(trimmed)-len(rest)], strings.TrimSpace(rest)
}

// Suggestions returns the inline comments that hold a suggestion, oldest first.
func (p *Pull) Suggestions() []ReviewComment {
	return slices.DeleteFunc(p.ReviewComments(), func(c ReviewComment) bool {
		_, found := c.Suggestion()
		return !found
	})
}

// ApplySuggestion does what the "Commit suggestion" button does: it replaces exactly the commented lines,
// pushes that as the author, and resolves the thread.
func (p *Pull) ApplySuggestion(commentID int64) error {
	defer p.s.lock()()
	comment := find(p.reviewComments, func(c *ReviewComment) bool { return c.ID == commentID })
	if comment == nil {
		return fmt.Errorf("no inline comment %d", commentID)
	}
	text, found := comment.Suggestion()
	switch {
	case !found:
		return errors.New("the comment holds no suggestion")
	case !p.open():
		return errors.New("suggestions cannot be applied while the pull request is closed")
	case comment.Outdated:
		return errors.New("outdated suggestions cannot be applied")
	case comment.Resolved:
		return errors.New("this suggestion has been applied or marked resolved")
	case comment.Line == 0 || comment.Side != "RIGHT":
		return errors.New("suggestions apply only to lines of the head")
	}

	file := p.head.files[comment.Path]
	lines := slices.Collect(strings.Lines(file.content))
	first, last := comment.firstLine()+comment.shift, comment.Line+comment.shift
	switch replaced := lines[last-1]; {
	case strings.HasSuffix(replaced, "\r\n"):
		text = strings.ReplaceAll(text, "\n", "\r\n")
	case !strings.HasSuffix(replaced, "\n"):
		text = strings.TrimSuffix(text, "\n")
	}
	changed := node{mode: file.mode, content: strings.Join(slices.Replace(lines, first-1, last, text), "")}
	if changed.content == file.content {
		return errors.New("this suggestion is invalid because no changes were made to the code")
	}
	comment.Resolved, comment.resolver = true, p.Author
	p.push(p.Repo.newCommit(p.head, p.Author, "Update "+comment.Path, Files{comment.Path: changed.marked()}), p.Author)
	return nil
}
