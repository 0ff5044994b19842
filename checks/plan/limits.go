package plan

import (
	"errors"
	"fmt"
	"io"
)

const (
	megabyte = 1 << 20

	maxPlanBytes    = 512 * megabyte
	maxArchiveBytes = 1024 * megabyte
	maxEntries      = 2000
	maxNesting      = 256

	// These bound what is in memory at once. The first is just under a size at which the JSON decoder doubles its buffer.
	maxValueBytes     = 63 * megabyte
	maxHeldZipBytes   = 128 * megabyte
	maxDirectoryBytes = 8 * megabyte
	maxLogBytes       = 32 * megabyte

	// A part is a decoded value. A change, a block or an expression weighs as heavyPart of them.
	maxValueParts = 1_000_000
	maxParts      = 20_000_000
	heavyPart     = 4
	// leastObjectParts is what even an object of one attribute weighs, since Go gives every map room for eight.
	leastObjectParts = 11

	maxObjects = 100_000
	maxLayers  = 2
)

var (
	errLimit = errors.New("past the limit")

	errPlanSize    = pastLimit("the plan is too large", "512 MB unpacked")
	errArchiveSize = pastLimit("the archive is too large", "1 GB unpacked")
	errEntries     = pastLimit("the archive has too many entries", "2,000 entries")
	errNesting     = pastLimit("the JSON nesting is too deep", "256 levels")
	errValueSize   = pastLimit("one value in the plan is too large", "63 MB or 1,000,000 parts")
	errParts       = pastLimit("the plans hold too many values", "20,000,000 parts")
	errPlans       = pastLimit("the file holds too many plans", "2,000 plans or 100,000 JSON objects")
	errHeldZip     = pastLimit("the zip is too large", "128 MB for one on a stream or inside another archive")
)

func pastLimit(what, limit string) error { return fmt.Errorf("%s: %w of %s", what, errLimit, limit) }

// allowance is a number of bytes that one or more readers may yield.
type allowance struct {
	left   int64
	excess error
}

func (a *allowance) spend(n int) error {
	if a.left -= int64(n); a.left < 0 {
		return a.excess
	}
	return nil
}

type limitedReader struct {
	io.Reader
	*allowance
}

func (r limitedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if excess := r.spend(n); excess != nil {
		return 0, excess
	}
	return n, err
}

type limitedReaderAt struct {
	io.ReaderAt
	*allowance
}

func (r limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.spend(len(p)); err != nil {
		return 0, err
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// stickyReader repeats its first error, which bufio would hand out only once.
type stickyReader struct {
	io.Reader
	err error
}

func (r *stickyReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.Reader.Read(p)
	}
	return n, r.err
}
