package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// roomBytes is more than the commit of a burst of webhooks writes.
const roomBytes = 256 << 10

var errUnsound = errors.New("it fails SQLite's quick check")

// Check fails while the queue cannot store jobs.
func (q *Queue) Check(ctx context.Context) error {
	if err := q.store.tryFile(); err != nil {
		return fmt.Errorf("the data folder has no room, or cannot be written: %w", err)
	}
	// Only a write shows that the database takes them again, and one for each probe would wear the disk.
	if q.refused.Load() {
		if err := q.store.tryTable(ctx); err != nil {
			return q.store.explain(err)
		}
		q.refused.Store(false)
	}
	_, err := q.store.depth(ctx)
	return q.store.explain(err)
}

// tryFile finds a full disk before a webhook does. The file is gone before it need reach the disk.
func (s *store) tryFile() error {
	file, err := os.CreateTemp(filepath.Dir(s.path), "room-")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, roomBytes))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

func (s *store) tryTable(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, `DROP TABLE IF EXISTS room; CREATE TABLE room AS SELECT randomblob(?); DROP TABLE room`, roomBytes)
	return err
}

// verify reads every page, since damage to one would otherwise fail only the jobs that touch it.
func (s *store) verify(ctx context.Context) error {
	var result string
	err := s.db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&result)
	if err == nil && result != "ok" {
		return errUnsound
	}
	return err
}

// explain names the database in an error, and the remedy if it is damaged.
func (s *store) explain(err error) error {
	if err == nil {
		return nil
	}
	code := 0
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code = failure.Code() & 0xff // The upper bits only add detail.
	}
	if code != codes.SQLITE_CORRUPT && code != codes.SQLITE_NOTADB && !errors.Is(err, errUnsound) {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	return fmt.Errorf("%s is damaged: %w. With the server stopped, move it and any %[3]s-wal and %[3]s-shm out of the folder, "+
		"then start again. Only unfinished jobs are lost: comment /recheck where a check still waits", s.path, err, databaseFile)
}
