package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/source"
	"steadyplan/internal/worktree"
	"steadyplan/templates"
)

type packOptions struct {
	root, out, label, dir string
	varFiles              []string
	privateModules        bool
}

func newPackCommand() *cobra.Command {
	var options packOptions
	command := &cobra.Command{
		Use:   "pack --root ROOT --out FILE PLAN",
		Short: "Write a plan without its secrets, to upload",
		Long: "Pack writes what the checks need from a plan, or from a failed plan's log, with digests in place of secrets.\n" +
			"The file names its root module, so that findings have locations and fixes.",
		Example: "  terraform show -json tfplan | steadyplan pack --root envs/prod --out tfplan.json -",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return options.run(command, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&options.root, "root", "", "the root module's `folder`, from the top of the repository (required)")
	flags.StringVar(&options.out, "out", "", "the `file` to write, or - for standard output (required)")
	flags.StringVar(&options.label, "name", "", "a `label` that tells apart the plans of one root, such as the workspace")
	flags.StringArrayVar(&options.varFiles, "var-file", nil, "a `file` as given to Terraform, relative to the root (repeatable)")
	flags.StringVar(&options.dir, "dir", "", "the `repository`, with the source and the downloaded modules (default: found from here)")
	flags.BoolVar(&options.privateModules, "private-modules", false, "also carry downloaded modules that are not from a public registry")
	return command
}

func (o packOptions) run(command *cobra.Command, input string) error {
	if o.root == "" || o.out == "" {
		return errors.New("pack needs --root, such as envs/prod or ., and --out; see steadyplan pack --help")
	}
	root := path.Clean(filepath.ToSlash(o.root))
	if err := plan.CheckRoot(root); err != nil {
		return fmt.Errorf("--root: %w", err)
	}
	plans, err := readPath(input, command.InOrStdin())
	switch {
	case err != nil:
		return err
	case len(plans) > 1:
		return fmt.Errorf("%s holds %d plans, and --root names one; write each to its own file and pack that", input, len(plans))
	case plans[0].Packed:
		return fmt.Errorf("%s is packed already", input)
	}

	p := plans[0]
	p.Root, p.Label = root, o.label
	for _, name := range o.varFiles {
		p.VarFiles = append(p.VarFiles, varFileFromRoot(name, o.rootFolder(root)))
	}
	if p.Downloaded, err = downloadedFor(o.rootFolder(root), p, o.privateModules); err != nil {
		command.PrintErrln("steadyplan: packing without some downloaded modules:", templates.PrintableLines(err.Error()))
	}
	written, err := o.written(command.Context(), p)
	if err != nil {
		command.PrintErrln("steadyplan: packing without the repository's texts, which may cost some fixes:", templates.PrintableLines(err.Error()))
	}
	p.Written = func() map[string]bool { return written }
	result := pack.Redact(p)
	if n := result.MarkedKeys; n > 0 {
		command.PrintErrf("steadyplan: %d instance %s a sensitive value; addresses are packed as they are\n",
			n, finding.Plural(n, "key holds", "keys hold"))
	}
	return o.write(command.OutOrStdout(), result.Plan)
}

// written returns the texts that the repository holds for the plan's root. Of a git checkout it takes only what is
// committed, since a job may have written secrets into var files. Any other folder counts only if --dir names it.
func (o packOptions) written(ctx context.Context, p *plan.Plan) (map[string]bool, error) {
	folder := cmp.Or(o.dir, worktree.TopLevel())
	_, notGit := os.Lstat(filepath.Join(folder, ".git"))
	switch {
	case p.Config == nil, notGit != nil && o.dir == "":
		return nil, nil
	case notGit == nil:
		scratch, err := os.MkdirTemp("", "steadyplan-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		if folder, err = worktree.ExportMergeBase(ctx, folder, "HEAD", scratch); err != nil {
			return nil, errors.New("git cannot read the commit that is checked out")
		}
	}
	repository, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = repository.Close() }()
	return source.NewRepo(repository.FS()).Written(p), nil
}

// rootFolder finds the root on disk, from the top of the repository or from any folder in it.
func (o packOptions) rootFolder(root string) string {
	if o.dir != "" {
		return filepath.Join(o.dir, root)
	}
	here, _ := os.Getwd()
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return filepath.Join(dir, root)
		}
	}
	if strings.HasSuffix(filepath.ToSlash(here), "/"+root) {
		return here
	}
	return filepath.Join(here, root)
}

// varFileFromRoot turns the runner's absolute path into one that means the same in the repository.
func varFileFromRoot(name, rootFolder string) string {
	if folder, err := filepath.Abs(rootFolder); err == nil && filepath.IsAbs(name) {
		if relative, err := filepath.Rel(folder, name); err == nil {
			name = relative
		}
	}
	return path.Clean(filepath.ToSlash(name))
}

// write touches the file only once all is ready, since it may be the one that was read.
func (o packOptions) write(stdout io.Writer, p *plan.Plan) error {
	if o.out == "-" {
		return plan.WritePacked(stdout, p)
	}
	var packed bytes.Buffer
	if err := plan.WritePacked(&packed, p); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(o.out), 0o750); err != nil {
		return err
	}
	return os.WriteFile(o.out, packed.Bytes(), 0o644) //nolint:gosec // The step that uploads it may run as another user.
}
