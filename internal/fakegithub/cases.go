package fakegithub

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
)

// Case is a recorded pull request, as in testdata/cases.
type Case struct {
	About      string
	Base, Head Files
	Plan       Files // plan.json, or the plan.log of a failed plan
}

// ReadCase reads the case in a folder.
func ReadCase(folder fs.FS) (Case, error) {
	described, err := fs.ReadFile(folder, "case.json")
	if err != nil {
		return Case{}, err
	}
	var description struct{ About string }
	if err := json.Unmarshal(described, &description); err != nil {
		return Case{}, fmt.Errorf("case.json: %w", err)
	}
	c := Case{About: description.About, Plan: Files{}}
	if c.Base, err = readFiles(folder, "base"); err != nil {
		return Case{}, err
	}
	if c.Head, err = readFiles(folder, "head"); err != nil {
		return Case{}, err
	}
	for _, name := range []string{"plan.json", "plan.log"} {
		if content, err := fs.ReadFile(folder, name); err == nil {
			c.Plan[name] = string(content)
			return c, nil
		}
	}
	return Case{}, errors.New("the case has no plan.json or plan.log")
}

// readFiles returns the files below a folder, and none if it is missing.
func readFiles(fsys fs.FS, folder string) (Files, error) {
	files := Files{}
	err := fs.WalkDir(fsys, folder, func(name string, entry fs.DirEntry, err error) error {
		if name == folder && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(fsys, name)
		files[name[len(folder)+1:]] = string(content)
		return err
	})
	return files, err
}

// Changes returns what the pull request changes.
func (c Case) Changes() Files { return Changes(c.Base, c.Head) }

// Under returns the same files inside a folder, as a monorepo would hold them.
func (f Files) Under(folder string) Files {
	moved := make(Files, len(f))
	for name, content := range f {
		moved[path.Join(folder, name)] = content
	}
	return moved
}

// OpenCase creates a repository with the case's base, and opens a pull request with its head. No workflow has run yet.
func (s *Server) OpenCase(fullName string, c Case, opts PullOptions) *Pull {
	opts.Files = c.Changes()
	return s.NewRepo(fullName, c.Base).OpenPull(opts)
}
