package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/internal/worktree"
)

// reviewFlags are the flags that check and fix share.
type reviewFlags struct {
	dir, root, base, config string
	varFiles                []string
	format                  format
	verbose                 bool
}

func (f *reviewFlags) register(command *cobra.Command) {
	f.format = formatText
	flags := command.Flags()
	flags.StringVar(&f.dir, "dir", "", "the repository's `folder` (default: the git top level, else .)")
	flags.StringVar(&f.root, "root", "", "the root module's `path` in the repository (default: from the packed plan, else inferred)")
	flags.StringVar(&f.base, "base", "", "the repository before the change: a folder, or a git `ref` whose merge base is used")
	flags.StringArrayVar(&f.varFiles, "var-file", nil, "a `file` as given to Terraform, relative to the root; may be repeated")
	flags.StringVar(&f.config, "config", "", "the config `file` (default: "+config.Path+" in the repository)")
	flags.BoolVar(&f.verbose, "verbose", false, "also give the evidence that each old and new address are one object")
	flags.Var(&f.format, "format", strings.Join(formats, ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	cobra.CheckErr(command.MarkFlagDirname("dir"))
}

// withRequest gathers all that the flags name, and keeps it open while use runs.
func (f *reviewFlags) withRequest(command *cobra.Command, paths []string, use func(checks.Request) error) error {
	if len(paths) == 0 && (f.base == "" || f.root != "" || len(f.varFiles) > 0) {
		return errors.New("name a plan: the output of terraform show -json or steadyplan pack, a folder or zip of them, or - for standard input. " +
			"To review modules, which have no plan, give --base, and neither --root nor --var-file")
	}
	tuneCollector()
	if f.dir == "" {
		f.dir = worktree.TopLevel()
	}
	// An os.Root follows no link out of the repository.
	head, err := os.OpenRoot(f.dir)
	if err != nil {
		return fmt.Errorf("--dir: %w", err)
	}
	defer func() { _ = head.Close() }()
	request := checks.Request{Head: head.FS(), OnlyModules: len(paths) == 0, Evidence: f.verbose, Progress: progressOn(command.ErrOrStderr())}
	request.Modules = func(root string) fs.FS { return modulesFolder(filepath.Join(f.dir, root)) }
	if request.Config, err = f.readConfig(head.FS()); err != nil {
		return err
	}
	root, err := f.rootPath()
	if err != nil {
		return err
	}
	if request.Plans, err = readPlans(paths, command.InOrStdin()); err != nil {
		return err
	}
	for _, p := range request.Plans {
		if root != "" {
			p.Root = root
		}
		if len(f.varFiles) > 0 {
			p.VarFiles = slashed(f.varFiles)
		}
	}
	if f.base == "" {
		return use(request)
	}
	return f.withBase(command, func(base fs.FS) error {
		request.Base = base
		return use(request)
	})
}

func (f *reviewFlags) withBase(command *cobra.Command, use func(fs.FS) error) error {
	folder := f.base
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		scratch, err := os.MkdirTemp("", "steadyplan-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		if folder, err = worktree.ExportMergeBase(command.Context(), f.dir, f.base, scratch); err != nil {
			return fmt.Errorf("--base: %w", err)
		}
	}
	base, err := os.OpenRoot(folder)
	if err != nil {
		return fmt.Errorf("--base: %w", err)
	}
	defer func() { _ = base.Close() }()
	return use(base.FS())
}

func (f *reviewFlags) readConfig(repository fs.FS) (config.Config, error) {
	name, read := f.config, os.ReadFile
	if name == "" {
		name, read = config.Path, func(name string) ([]byte, error) { return fs.ReadFile(repository, name) }
	}
	data, err := read(name)
	if errors.Is(err, fs.ErrNotExist) && f.config == "" {
		return config.Default(), nil
	} else if err != nil {
		return config.Config{}, fmt.Errorf("read the config: %w", err)
	}
	settings, err := config.Parse(data)
	if err != nil {
		return settings, fmt.Errorf("%s: %w", name, err)
	}
	return settings, nil
}

// rootPath returns --root as a clean path in the repository, or "" if it was not given.
func (f *reviewFlags) rootPath() (string, error) {
	root := f.root
	if root == "" {
		return "", nil
	}
	if top, err := filepath.Abs(f.dir); err == nil && filepath.IsAbs(root) {
		root, _ = filepath.Rel(top, root)
	}
	if !filepath.IsLocal(root) {
		return "", fmt.Errorf("--root %s is outside the repository %s", f.root, f.dir)
	}
	return filepath.ToSlash(filepath.Clean(root)), nil
}

func slashed(paths []string) []string {
	converted := make([]string, len(paths))
	for i, path := range paths {
		converted[i] = filepath.ToSlash(path)
	}
	return converted
}
