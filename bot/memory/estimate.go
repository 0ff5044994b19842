package memory

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
)

// What text takes once it is decoded and checked. An object is a Go map, whose least size dwarfs its two braces.
const (
	perPlanByte   = 2
	perObject     = 400
	perElement    = 32
	perSourceByte = 100
)

// Past any of these, an artifact is not worth a closer look and counts as the most.
const (
	mostLayers         = 4
	mostDirectoryBytes = 8 << 20
	mostInnerZipBytes  = 8 << 20
)

var errEnough = errors.New("the estimate has reached the most")

// OfSource estimates what parsing so many bytes of HCL takes.
func OfSource(bytes int64) int64 { return bytes * perSourceByte }

// OfArtifact estimates what the plans in an artifact take, up to the most. Its size says little, as 200 KB can unpack
// to gigabytes, so it is unpacked and counted, with nothing kept.
func OfArtifact(artifact io.ReaderAt, size, most int64) int64 {
	t := tally{most: most}
	head := make([]byte, len(zipMagic))
	if _, _ = artifact.ReadAt(head, 0); string(head) == zipMagic {
		t.zip(artifact, size, 0)
	} else {
		t.stream(io.NewSectionReader(artifact, 0, size), 0)
	}
	return min(t.bytes, most)
}

const (
	zipMagic  = "PK\x03\x04"
	gzipMagic = "\x1f\x8b"
)

// tally counts up to where a file is damaged, which is as far as the plan reader gets.
type tally struct{ bytes, most int64 }

func (t *tally) Write(text []byte) (int, error) {
	count := func(sign byte) int { return bytes.Count(text, []byte{sign}) }
	t.bytes += int64(perPlanByte*len(text) + perObject*count('{') + perElement*(count(',')+count('[')))
	if t.bytes >= t.most {
		return 0, errEnough
	}
	return len(text), nil
}

func (t *tally) zip(file io.ReaderAt, size int64, layers int) {
	directory := &countedReader{ReaderAt: file, left: mostDirectoryBytes}
	archive, err := zip.NewReader(directory, size)
	if err != nil {
		return
	}
	directory.left = 2*size + mostDirectoryBytes
	for _, entry := range archive.File {
		if t.bytes >= t.most {
			return
		}
		if content, err := entry.Open(); err == nil {
			t.stream(content, layers+1)
			_ = content.Close()
		}
	}
	if directory.left < 0 {
		// Entries that overlap are read many times over.
		t.bytes = t.most
	}
}

func (t *tally) stream(file io.Reader, layers int) {
	in := bufio.NewReader(file)
	switch head, _ := in.Peek(len(zipMagic)); {
	case layers > mostLayers:
		t.bytes = t.most
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		if inner, err := gzip.NewReader(in); err == nil {
			t.stream(inner, layers+1)
		}
	case string(head) == zipMagic:
		inner, _ := io.ReadAll(io.LimitReader(in, mostInnerZipBytes))
		if t.bytes += int64(len(inner)); len(inner) == mostInnerZipBytes {
			t.bytes = t.most
		} else {
			t.zip(bytes.NewReader(inner), int64(len(inner)), layers)
		}
	default:
		_, _ = in.WriteTo(t)
	}
}

// countedReader fails once it has been asked for more than is left.
type countedReader struct {
	io.ReaderAt
	left int64
}

func (r *countedReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, errEnough
	}
	return r.ReaderAt.ReadAt(p, offset)
}
