// Package proctest lets tests build programs and run them as processes. It is no public API.
package proctest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"steadyplan/internal/bottest"
)

// Binary is a main package that is built when a test first asks for it.
type Binary struct {
	Package string

	once sync.Once
	dir  string
	err  error
}

// Path returns the executable.
func (b *Binary) Path(t testing.TB) string {
	t.Helper()
	b.once.Do(func() {
		if b.dir, b.err = os.MkdirTemp("", "steadyplan-test-"); b.err != nil {
			return
		}
		if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", b.dir, b.Package).CombinedOutput(); err != nil {
			b.err = fmt.Errorf("build %s: %w\n%s", b.Package, err, out)
		}
	})
	if b.err != nil {
		t.Fatal(b.err)
	}
	return filepath.Join(b.dir, filepath.Base(b.Package))
}

// Remove deletes the executable. TestMain calls it.
func (b *Binary) Remove() { _ = os.RemoveAll(b.dir) }

// Process is a running program. It is stopped when its test ends, and if that failed its output is shown.
type Process struct {
	*os.Process
	output output
	exited chan struct{}
	status int
}

// Start runs a program with the given environment and no other, so that it can find nobody's credentials.
func Start(t testing.TB, env []string, program string, args ...string) *Process {
	t.Helper()
	p := &Process{exited: make(chan struct{})}
	command := exec.Command(program, args...)
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, env...)
	command.Stdout, command.Stderr, command.WaitDelay = &p.output, &p.output, time.Second
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	p.Process = command.Process
	go func() {
		_ = command.Wait()
		p.status = command.ProcessState.ExitCode()
		close(p.exited)
	}()
	t.Cleanup(func() {
		// Asked politely, a program also ends its children.
		_ = p.Signal(syscall.SIGTERM)
		select {
		case <-p.exited:
		case <-time.After(30 * time.Second):
			_ = p.Kill()
		}
		if text := p.Output(); t.Failed() {
			t.Logf("%s ended its output with:\n%s", filepath.Base(program), text[max(0, len(text)-6000):])
		}
	})
	return p
}

// Output is all that the process has written so far.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return p.output.text.String()
}

// Await waits until the output matches the pattern, and returns the pattern's last group.
func (p *Process) Await(t testing.TB, pattern string) string {
	t.Helper()
	expression := regexp.MustCompile(pattern)
	var match []string
	bottest.Eventually(t, "the output matches "+pattern, func() bool {
		exited := p.hasExited()
		match = expression.FindStringSubmatch(p.Output())
		return match != nil || exited
	})
	if match == nil {
		t.Fatalf("the process exited with status %d and no output that matches %s", p.status, pattern)
	}
	return match[len(match)-1]
}

// ExitStatus waits for the process to end. The status is -1 if a signal ended it.
func (p *Process) ExitStatus(t testing.TB) int {
	t.Helper()
	bottest.Eventually(t, "the process exits", p.hasExited)
	return p.status
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}
