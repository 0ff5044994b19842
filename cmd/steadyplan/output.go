package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-isatty"

	"steadyplan/checks"
	"steadyplan/templates"
)

// format is the value of --format.
type format string

const (
	formatText     format = "text"
	formatJSON     format = "json"
	formatMarkdown format = "markdown"
	formatSARIF    format = "sarif"
	formatGitHub   format = "github"
	formatFlags    format = "flags"
)

var formats = []string{string(formatText), string(formatJSON), string(formatMarkdown), string(formatSARIF), string(formatGitHub), string(formatFlags)}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "name" }

func (f *format) Set(name string) error {
	if !slices.Contains(formats, name) {
		return fmt.Errorf("choose one of %s", strings.Join(formats, ", "))
	}
	*f = format(name)
	return nil
}

func (f *format) write(out io.Writer, report *checks.Report) error {
	var text string
	switch *f {
	case formatFlags:
		return templates.Flags(out, report)
	case formatJSON:
		return templates.JSON(out, report)
	case formatSARIF:
		return templates.SARIF(out, report, version())
	case formatMarkdown:
		text = templates.Markdown(report, templates.Options{})
	case formatGitHub:
		if err := appendJobSummary(report); err != nil {
			return fmt.Errorf("write the job summary: %w", err)
		}
		text = templates.Workflow(report)
	case formatText:
		text = templates.Text(report, paletteOf(out))
	}
	_, err := io.WriteString(out, text)
	return err
}

func appendJobSummary(report *checks.Report) error {
	const summaryBudget = 1_000_000 // GitHub drops a step's summary above 1 MiB.
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(templates.Markdown(report, templates.Options{Budget: summaryBudget}))
	return errors.Join(err, file.Close())
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && isatty.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb"
}

func paletteOf(w io.Writer) templates.Palette {
	return templates.Palette(isTerminal(w) && os.Getenv("NO_COLOR") == "")
}

// progressOn counts plans on one line of a terminal, when there are enough of them to wait for.
func progressOn(w io.Writer) func(done, total int) {
	const fewPlans, clearLine = 4, "\r\x1b[K"
	if !isTerminal(w) {
		return nil
	}
	return func(done, total int) {
		switch {
		case total <= fewPlans:
		case done < total:
			fmt.Fprintf(w, "%sChecked %d of %d plans", clearLine, done, total)
		default:
			fmt.Fprint(w, clearLine)
		}
	}
}
