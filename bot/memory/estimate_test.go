package memory_test

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"steadyplan/bot/memory"
)

func zipped(t *testing.T, contents ...string) string {
	files := fstest.MapFS{}
	for i, content := range contents {
		files[string(rune('a'+i))] = &fstest.MapFile{Data: []byte(content)}
	}
	var out strings.Builder
	archive := zip.NewWriter(&out)
	if err := errors.Join(archive.AddFS(files), archive.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func gzipped(t *testing.T, content string) string {
	var out strings.Builder
	packer := gzip.NewWriter(&out)
	if _, err := io.WriteString(packer, content); errors.Join(err, packer.Close()) != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEstimateSeesThroughWrappings(t *testing.T) {
	const most = 100 * megabyte
	estimate := func(artifact string) int64 {
		return memory.OfArtifact(strings.NewReader(artifact), int64(len(artifact)), most)
	}
	text := strings.Repeat(`{"a":1},`, 10_000)
	plain := estimate(text)
	if prose := estimate(strings.Repeat("x", len(text))); plain < 10*prose {
		t.Errorf("small objects count for %d, and as much prose for %d", plain, prose)
	}
	for name, c := range map[string]struct {
		artifact string
		want     int64
	}{
		"zip":               {zipped(t, text, text), 2 * plain},
		"gzip in members":   {gzipped(t, text) + gzipped(t, text), 2 * plain},
		"gzip in a zip":     {zipped(t, gzipped(t, text)), plain},
		"zip in a gzip":     {gzipped(t, zipped(t, text)), plain},
		"damaged at an end": {gzipped(t, text) + "\x1f\x8b junk", plain},
		"past the most":     {zipped(t, strings.Repeat(gzipped(t, text), 100)), most},
		"wrapped too often": {zipped(t, zipped(t, gzipped(t, gzipped(t, gzipped(t, text))))), most},
		"no zip after all":  {"PK\x03\x04", 0},
		"empty":             {"", 0},
	} {
		if got := estimate(c.artifact); got < c.want || got > c.want+c.want/100 {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
