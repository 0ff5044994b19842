package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

const (
	databaseFile = "queue.db"
	lockFile     = "lock"
	// lockPatience covers a restart in which the old process is still on its way out.
	lockPatience = 2 * time.Second
	// With synchronous(FULL), an acknowledged webhook survives a power cut as well as a crash.
	pragmas = "_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"
)

// store is the data folder: a database, and a lock that the system frees when its process dies.
type store struct {
	db   *sql.DB
	path string
	lock *flock.Flock
}

func openStore(ctx context.Context, dir string, log *slog.Logger) (*store, error) {
	lock, err := lockFolder(ctx, dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, databaseFile)
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(path))+"?"+pragmas)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	// SQLite has one writer, and River does not retry when it is busy.
	db.SetMaxOpenConns(1)

	s := &store{db: db, path: path, lock: lock}
	if err = s.verify(ctx); err == nil {
		err = s.migrate(ctx)
	}
	if err == nil {
		err = s.resume(ctx, log)
	}
	if err != nil {
		return nil, errors.Join(s.explain(err), s.close())
	}
	return s, nil
}

func lockFolder(ctx context.Context, dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(filepath.Join(dir, lockFile))
	switch _, err := lock.TryLockContext(ctx, 50*time.Millisecond); {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("another steadyplan process is using the data folder %s", dir)
	case err != nil:
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	return lock, nil
}

func (s *store) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(riversqlite.New(s.db), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	var version int
	if err := s.db.QueryRowContext(ctx, `SELECT max(version) FROM river_migration`).Scan(&version); err != nil {
		return err
	}
	if known := migrator.AllVersions(); version > known[len(known)-1].Version {
		return errors.New("a newer steadyplan wrote it; run that version, or give this one an empty data folder")
	}
	return nil
}

// resume undoes what a dead process left. River has to allow that it may be alive, and would wait for its jobs and
// its leadership to time out; the lock proves that it is not.
func (s *store) resume(ctx context.Context, log *slog.Logger) error {
	if _, err := s.db.ExecContext(ctx, `DELETE FROM river_leader`); err != nil {
		return err
	}
	result, err := s.db.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running'`)
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n > 0 {
		log.WarnContext(ctx, "resuming jobs that the last process left unfinished", "jobs", n)
	}
	return nil
}

// Depth is how many jobs are unfinished.
type Depth struct {
	// Ready jobs wait for a worker, for their group, or for a retry within seconds.
	Ready   int
	Running int
	// Delayed jobs wait for a deadline, a rate limit or a later retry.
	Delayed int
}

func (s *store) depth(ctx context.Context) (Depth, error) {
	var d Depth
	err := s.db.QueryRowContext(ctx, `SELECT
		(SELECT count(*) FROM river_job WHERE state = 'available'),
		(SELECT count(*) FROM river_job WHERE state = 'running'),
		(SELECT count(*) FROM river_job WHERE state IN ('scheduled', 'retryable'))`).Scan(&d.Ready, &d.Running, &d.Delayed)
	return d, err
}

func (s *store) close() error { return errors.Join(s.db.Close(), s.lock.Unlock()) }
