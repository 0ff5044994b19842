package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"steadyplan/internal/need"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"steadyplan": main})
}

func runScripts(t *testing.T, dir string) {
	t.Helper()
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPOSITORY", repository)
			env.Setenv("CHECKPOINT_DISABLE", "1")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "author")
				env.Setenv("GIT_"+role+"_EMAIL", "author@example.com")
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// case NAME copies a recorded case into the working folder.
			"case": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(filepath.Join(repository, "testdata", "cases", args[0]))))
			},
			// example PAGE TEXT writes the page's first shell block that holds the text to example.sh.
			"example": func(ts *testscript.TestScript, _ bool, args []string) {
				for _, block := range shellBlock.FindAllStringSubmatch(ts.ReadFile(filepath.Join(repository, args[0])), -1) {
					if strings.Contains(block[1], args[1]) {
						ts.Check(os.WriteFile(ts.MkAbs("example.sh"), []byte(block[1]), 0o644))
						return
					}
				}
				ts.Fatalf("%s has no such example", args[0])
			},
			"follow": followPage,
			// exits STATUS PROGRAM ARGS... asks for that very exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status := 0
				if err := ts.Exec(args[1], args[2:]...); err != nil {
					_, err = fmt.Sscanf(err.Error(), "exit status %d", &status)
					ts.Check(err)
				}
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d, want %s", status, args[0])
				}
			},
		},
	})
}

func TestCommandLine(t *testing.T) { runScripts(t, "testdata/script") }

func TestWithGit(t *testing.T) {
	need.Program(t, "git")
	runScripts(t, "testdata/git")
}

func TestWithTerraform(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Terraform")
	}
	for _, program := range []string{"terraform", "tofu", "git", "bash"} {
		need.Program(t, program)
	}
	runScripts(t, "testdata/terraform")
}

func TestWithTerragrunt(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Terragrunt")
	}
	for _, program := range []string{"terragrunt", "terraform", "git", "bash"} {
		need.Program(t, program)
	}
	runScripts(t, "testdata/terragrunt")
}

// blocksOf returns the text of a page's fenced blocks in one language.
func blocksOf(page, language string) (text string) {
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		text += block[1]
	}
	return text
}

// followPage runs all the shell blocks of a page as one script, which must print each line of its text blocks.
func followPage(ts *testscript.TestScript, _ bool, args []string) {
	page := ts.ReadFile(filepath.Join(ts.Getenv("REPOSITORY"), args[0]))
	ts.Check(ts.Exec("bash", "-e", "-o", "pipefail", "-c", blocksOf(page, "sh")))
	for line := range strings.Lines(blocksOf(page, "text")) {
		if !strings.Contains(ts.ReadFile("stdout"), strings.TrimSpace(line)) {
			ts.Fatalf("%s shows %q, which nothing printed", args[0], line)
		}
	}
}
