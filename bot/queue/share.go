package queue

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river"
)

// shareOf keeps a quarter of the workers from any one repository, so that another's job can start at once.
func shareOf(workers int) int { return max(1, workers-max(1, workers/4)) }

// running counts a repository's running jobs. The caller holds mu.
func (q *Queue) running(repository int64) (count int) {
	for _, owner := range q.busy {
		if owner == repository {
			count++
		}
	}
	return count
}

// backlogs count each repository's jobs that are due or running, for the length of one transaction.
type backlogs map[int64]int

// join counts one more job and returns its priority, which is lower once its repository has its share.
func (b backlogs) join(ctx context.Context, tx *sql.Tx, repository int64, share int) (int, error) {
	ahead, counted := b[repository]
	if !counted {
		err := tx.QueryRowContext(ctx, `SELECT count(*) FROM (SELECT 1 FROM river_job
			WHERE state IN ('available', 'running') AND args ->> '$.job.repository_id' = ? LIMIT ?)`, repository, share).Scan(&ahead)
		if err != nil {
			return 0, err
		}
	}
	if b[repository] = ahead + 1; ahead >= share {
		return river.PriorityDefault + 1, nil
	}
	return river.PriorityDefault, nil
}
