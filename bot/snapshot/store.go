package snapshot

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/singleflight"

	"steadyplan/bot/hub"
	"steadyplan/bot/recent"
)

const (
	mostFileBytes    = 8 << 20
	mostSourceBytes  = 256 << 20
	mostTarballBytes = 2 << 30
	// mostSingleFiles keeps one review from using up an installation's requests for the hour.
	mostSingleFiles = 2000
)

// Origin is where the files come from.
type Origin interface {
	Blob(ctx context.Context, sha string) ([]byte, error)
	Tarball(ctx context.Context, commit string) (io.ReadCloser, error)
}

// LimitError says which limit the source is past.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// Store holds the files that one job has fetched, by hash, so that its commits share them. It is safe for concurrent use.
type Store struct {
	// ctx is the job's. It is kept because fs.FS has no way to pass one.
	ctx     context.Context
	origin  Origin
	clock   hub.Clock
	earlier *recent.Cache[[]byte]
	flights singleflight.Group

	mu      sync.Mutex
	blobs   map[string][]byte
	singles int
	fault   error
	limit   error
}

// NewStore returns a store for one job. Files are also looked for in, and added to, those of earlier jobs.
func NewStore(ctx context.Context, origin Origin, clock hub.Clock, earlier *recent.Cache[[]byte]) *Store {
	return &Store{ctx: ctx, origin: origin, clock: clock, earlier: earlier, blobs: map[string][]byte{}}
}

// Fault returns the first failure to reach GitHub. Whatever was worked out from the files since is void.
func (s *Store) Fault() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fault
}

// Limit returns the first limit that kept a file from being read.
func (s *Store) Limit() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.limit
}

func (s *Store) read(snap *Snapshot, entry hub.Entry) ([]byte, error) {
	data, err := s.find(snap, entry)
	s.mu.Lock()
	defer s.mu.Unlock()
	_, pastLimit := errors.AsType[LimitError](err)
	switch {
	case pastLimit && s.limit == nil:
		s.limit = err
	case !pastLimit && s.fault == nil:
		s.fault = err
	}
	return data, err
}

func (s *Store) find(snap *Snapshot, entry hub.Entry) ([]byte, error) {
	if entry.Size > mostFileBytes {
		return nil, LimitError(fmt.Sprintf("%s is larger than the limit of %d MB for one source file", entry.Path, mostFileBytes>>20))
	}
	if data, ok := s.have(entry.SHA); ok {
		return data, nil
	}
	if err := s.Fault(); err != nil {
		return nil, err
	}
	if err := snap.prefetch(); err != nil {
		return nil, err
	}
	_, err, _ := s.flights.Do(entry.SHA, func() (any, error) { return nil, s.fetchSingle(entry) })
	data, _ := s.have(entry.SHA)
	return data, err
}

func (s *Store) fetchSingle(entry hub.Entry) error {
	if _, ok := s.have(entry.SHA); ok {
		return nil
	}
	s.mu.Lock()
	s.singles++
	tooMany := s.singles > mostSingleFiles
	s.mu.Unlock()
	if tooMany {
		return LimitError(fmt.Sprintf("more files than the limit of %d are missing from the commit's tarball", mostSingleFiles))
	}
	data, err := s.origin.Blob(s.ctx, entry.SHA)
	if err == nil && !s.keep(entry.SHA, data) {
		return fmt.Errorf("GitHub sent other bytes for blob %s", entry.SHA)
	}
	return err
}

func (s *Store) have(sha string) ([]byte, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, ok := s.blobs[sha]
	if !ok {
		if data, ok = s.earlier.Get(sha); ok {
			s.blobs[sha] = data
		}
	}
	return data, ok
}

// keep stores the data if it is what git knows by that hash.
func (s *Store) keep(sha string, data []byte) bool {
	hash := sha1.New()
	if len(sha) == 2*sha256.Size {
		hash = sha256.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00", len(data))
	hash.Write(data)
	if hex.EncodeToString(hash.Sum(nil)) != sha {
		return false
	}
	s.earlier.Put(sha, data, len(data))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blobs[sha] = data
	return true
}
