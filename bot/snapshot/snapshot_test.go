package snapshot

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"steadyplan/bot/hub"
	"steadyplan/bot/recent"
)

// origin serves files, where a content that starts with "->" is a link's target.
type origin struct {
	files    map[string]string
	tarball  []byte
	requests int
}

func hashOf(content string) string {
	content = strings.TrimPrefix(content, "->")
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

func (o *origin) Blob(_ context.Context, sha string) ([]byte, error) {
	o.requests++
	for _, content := range o.files {
		if hashOf(content) == sha {
			return []byte(strings.TrimPrefix(content, "->")), nil
		}
	}
	return nil, errors.New("no such blob")
}

func (o *origin) Tarball(context.Context, string) (io.ReadCloser, error) {
	o.requests++
	return io.NopCloser(bytes.NewReader(o.tarball)), nil
}

func (o *origin) snapshot(earlier *recent.Cache[[]byte], more ...hub.Entry) *Snapshot {
	for name, content := range o.files {
		entry := hub.Entry{Path: name, SHA: hashOf(content), Size: int64(len(content))}
		if strings.HasPrefix(content, "->") {
			entry.Mode = linkMode
		}
		more = append(more, entry)
	}
	clock := hub.Clock{Sleep: func(context.Context, time.Duration) error { return nil }}
	return NewStore(context.Background(), o, clock, earlier).New("head", more)
}

func noCache() *recent.Cache[[]byte] { return recent.New[[]byte](0) }

// manyFiles has a tarball with that one header and body in it.
func manyFiles(header tar.Header, body string) *origin {
	o := &origin{files: map[string]string{}}
	for i := range 10 {
		o.files[fmt.Sprint(i, ".tf")] = fmt.Sprint("# ", i)
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	_ = writer.WriteHeader(&header)
	_, _ = io.WriteString(writer, body)
	_ = writer.Close()
	_ = zipped.Close()
	o.tarball = archive.Bytes()
	return o
}

func TestIsAFileSystemWithLinks(t *testing.T) {
	snap := (&origin{files: map[string]string{"a/b/main.tf": "# b", "c/lib": "->../a/b", "c/main.tf": "->lib/../b/main.tf"}}).snapshot(noCache())
	if err := fstest.TestFS(snap, "a/b/main.tf", "c/main.tf"); err != nil {
		t.Error(err)
	}
	for _, name := range []string{"c/lib/main.tf", "c/main.tf"} {
		if data, err := fs.ReadFile(snap, name); string(data) != "# b" {
			t.Errorf("%s holds %q; error: %v", name, data, err)
		}
	}
}

func TestLinksMayNotLeave(t *testing.T) {
	snap := (&origin{files: map[string]string{"up": "->..", "a/deep": "->../a/../../x", "absolute": "->/x"}}).snapshot(noCache())
	for _, name := range []string{"up/x", "a/deep", "absolute"} {
		if _, err := snap.Open(name); err == nil || !strings.Contains(err.Error(), "leaves the repository") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTarballIsTrustedOnlyWhereItMatchesTheTree(t *testing.T) {
	for body, requests := range map[string]int{"# 1": 1, "# X": 2} {
		o, earlier := manyFiles(tar.Header{Name: "top/1.tf", Size: 3}, body), recent.New[[]byte](1<<20)
		for range 2 {
			if data, err := fs.ReadFile(o.snapshot(earlier), "1.tf"); string(data) != "# 1" || o.requests != requests {
				t.Errorf("read %q in %d requests, want %d; error: %v", data, o.requests, requests, err)
			}
		}
	}
}

func TestLimitsAreNamedWithoutReadingThatMuch(t *testing.T) {
	var heavy []hub.Entry
	for i := range 33 {
		heavy = append(heavy, hub.Entry{Path: fmt.Sprint("big", i, ".tf"), SHA: fmt.Sprint(i), Size: mostFileBytes})
	}
	for limit, snap := range map[string]*Snapshot{
		"2 GB":   manyFiles(tar.Header{Name: "top/video", Size: 3 << 30}, "").snapshot(noCache()),
		"256 MB": manyFiles(tar.Header{Name: "top/empty"}, "").snapshot(noCache(), heavy...),
	} {
		_, err := snap.Open("1.tf")
		if err == nil || !strings.Contains(err.Error(), limit) || snap.store.Limit() == nil || snap.store.Fault() != nil {
			t.Errorf("past %s: %v", limit, err)
		}
	}
}

func TestMovedSubmoduleIsAChange(t *testing.T) {
	at := func(commit string) *Snapshot {
		return new(origin).snapshot(recent.New[[]byte](1), hub.Entry{Path: "vendor/lib", Type: "commit", SHA: commit})
	}
	if moved, kept := at("a").Changed(at("b")), at("a").Changed(at("a")); fmt.Sprint(moved, kept) != "[vendor/lib] []" {
		t.Errorf("got %v and %v", moved, kept)
	}
}
