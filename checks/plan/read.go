package plan

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const bufferBytes = 64 << 10

// Read reads one file as pipelines really write it: compressed, in UTF-16, among log lines, one plan a line, or as a
// failed plan's log. It returns at least one plan or an error, and both when only some of the plans are readable.
func Read(r io.Reader, origin string) ([]*Plan, error) {
	if file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
		Stat() (fs.FileInfo, error)
	}); ok {
		info, statErr := file.Stat()
		offset, seekErr := file.Seek(0, io.SeekCurrent)
		if statErr == nil && seekErr == nil && info.Mode().IsRegular() && offset == 0 {
			return ReadArchive(file, info.Size(), origin)
		}
	}
	plans, err := newUnpacker(maxArchiveBytes).stream(r, origin)
	return plans, at(origin, err)
}

// ReadArchive reads an artifact, which is a zip or one file of any kind that Read takes.
func ReadArchive(r io.ReaderAt, size int64, origin string) ([]*Plan, error) {
	var plans []*Plan
	var err error
	head := make([]byte, 4)
	_, _ = r.ReadAt(head, 0) // A fault comes up again below.
	switch u := newUnpacker(maxArchiveBytes); {
	case isZip(head):
		plans, err = u.zip(r, size, origin)
	case size > maxPlanBytes:
		err = errPlanSize
	default:
		plans, err = u.stream(io.NewSectionReader(r, 0, size), origin)
	}
	return plans, at(origin, err)
}

// ReadFS reads the plans in a folder and below it.
func ReadFS(fsys fs.FS, origin string) ([]*Plan, error) {
	entries, err := folderEntries(fsys)
	if err != nil {
		return nil, at(origin, err)
	}
	plans, err := newUnpacker(math.MaxInt64).collection(entries, origin)
	return plans, at(origin, err)
}

// fileError says which file an error is about.
type fileError struct {
	origin string
	err    error
}

func (e *fileError) Error() string { return e.origin + ": " + e.err.Error() }
func (e *fileError) Unwrap() error { return e.err }

func at(origin string, err error) error {
	if err == nil || isPlaced(err) {
		return err
	}
	return &fileError{origin: origin, err: err}
}

func isPlaced(err error) bool {
	var placed *fileError
	return errors.As(err, &placed)
}

// unpacker takes the layers off one input, all of whose parts share its limits.
type unpacker struct {
	bytes, entries *allowance
	zips, gzips    int
	values         *valueDecoder
}

func newUnpacker(size int64) unpacker {
	return unpacker{bytes: &allowance{size, errArchiveSize}, entries: &allowance{maxEntries, errEntries}, values: newValueDecoder()}
}

func (u unpacker) stream(r io.Reader, origin string) ([]*Plan, error) {
	source := &stickyReader{Reader: limitedReader{r, &allowance{maxPlanBytes, errPlanSize}}}
	plans, err := u.sniff(bufio.NewReaderSize(source, bufferBytes), origin)
	var corrupt flate.CorruptInputError
	switch {
	case source.err == nil || errors.Is(source.err, io.EOF):
		return plans, err
	case isAny(source.err, io.ErrUnexpectedEOF, gzip.ErrChecksum, gzip.ErrHeader) || errors.As(source.err, &corrupt):
		return nil, errArchive
	case errors.Is(source.err, errLimit):
		return nil, source.err
	default:
		return nil, fmt.Errorf("cannot read it: %w", source.err)
	}
}

func (u unpacker) sniff(in *bufio.Reader, origin string) ([]*Plan, error) {
	head, _ := in.Peek(512) // The caller reports a fault of the source.
	switch {
	case isZip(head):
		data, err := io.ReadAll(limitedReader{in, &allowance{maxHeldZipBytes, errHeldZip}})
		if err != nil {
			return nil, err
		}
		return u.zip(bytes.NewReader(data), int64(len(data)), origin)
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		if u.gzips++; u.gzips > maxLayers {
			return nil, errWrapped
		}
		inner, err := gzip.NewReader(in)
		if err != nil {
			return nil, errArchive
		}
		return u.stream(limitedReader{inner, u.bytes}, origin)
	case isOtherArchive(head):
		return nil, errWrapped
	default:
		return readText(asUTF8(in, head), u.values, origin)
	}
}

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

// isOtherArchive recognises tar, zstd, xz, bzip2 and 7z, any of which may hide a plan.
func isOtherArchive(head []byte) bool {
	for _, magic := range []string{"\x28\xb5\x2f\xfd", "\xfd7zXZ", "BZh", "7z\xbc\xaf"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return true
		}
	}
	return len(head) > 262 && head[99] == 0 && string(head[257:262]) == "ustar"
}

func asUTF8(in *bufio.Reader, head []byte) *bufio.Reader {
	var order unicode.Endianness
	switch {
	case bytes.HasPrefix(head, []byte(byteOrderMark)):
		_, _ = in.Discard(len(byteOrderMark))
		return in
	case len(head) < 2:
		return in
	case head[0] == 0xff && head[1] == 0xfe, head[0] != 0 && head[1] == 0:
		order = unicode.LittleEndian
	case head[0] == 0xfe && head[1] == 0xff, head[0] == 0 && head[1] != 0:
		order = unicode.BigEndian
	default:
		return in
	}
	return bufio.NewReaderSize(transform.NewReader(in, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), bufferBytes)
}
