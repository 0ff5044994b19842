package plugintest

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"
)

// SameTable fails a test unless a generator's gzipped table has the text of the committed one.
func SameTable(t *testing.T, got []byte, committed string) {
	t.Helper()
	want, err := os.ReadFile(committed)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(unzipped(t, got), unzipped(t, want)) {
		t.Errorf("%s is not what its generator writes; see tools/README.md", committed)
	}
}

func unzipped(t *testing.T, data []byte) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
