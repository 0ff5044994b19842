package queue

import (
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/bot"
	"steadyplan/bot/attempt"
	"steadyplan/bot/command"
)

// Users' data folders hold jobs in this encoding. A new version must go on reading it.
const storedText = `{"job":{"version":1,"kind":"comment","installation":11,"repository_id":22,"owner":"acme","repository":"infra",` +
	`"pull":7,"sha":"aaa","before":"999","head_owner":"fork","branch":"topic","base_sha":"bbb","delivery":"guid","sender":"writer","comment_id":33,` +
	`"command":{"verb":"accept","finding":"7f3a9c21d04be865","reason":"rebuilt nightly"},"due":1800000000},"later":true}`

var storedJob = bot.Job{
	Version: 1, Kind: bot.Comment, Installation: 11, RepositoryID: 22, Owner: "acme", Repository: "infra",
	Pull: 7, SHA: "aaa", Before: "999", HeadOwner: "fork", Branch: "topic", BaseSHA: "bbb", Delivery: "guid", Sender: "writer", CommentID: 33,
	Command: &command.Command{Verb: command.Accept, Finding: "7f3a9c21d04be865", Reason: "rebuilt nightly"}, Due: 1800000000,
}

// folderAfter returns a data folder that has been used, and then changed by a statement.
func folderAfter(t *testing.T, statement string, args ...any) string {
	t.Helper()
	dir := t.TempDir()
	open(t, dir).stop()
	db, err := sql.Open("sqlite", filepath.Join(dir, "queue.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(statement, args...); err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantRefusal(t *testing.T, dir, want string) {
	t.Helper()
	if _, err := Open(t.Context(), options(dir, nil)); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestEncodingIsPinned(t *testing.T) {
	got, err := json.Marshal(stored{Job: storedJob, Later: true})
	if err != nil || string(got) != storedText {
		t.Errorf("got %s, %v\nwant %s", got, err, storedText)
	}
}

func TestJobOfADeadProcessResumesWithItsAttemptsCounted(t *testing.T) {
	t.Parallel()
	r := open(t, folderAfter(t, `INSERT INTO river_job (kind, args, state, attempt, attempted_at)
		VALUES ('steadyplan', jsonb(?), 'running', ?, datetime('now'))`, storedText, attempt.Last-1))
	resumed := r.next()
	if diff := cmp.Diff(storedJob, resumed.job); diff != "" || !resumed.last {
		t.Errorf("last=%t, want true\n%s", resumed.last, diff)
	}
	resumed.fail(errors.New("502"))
	r.wantRuns(0, Depth{})
}

func TestOneProcessToAFolder(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "a new?folder#%41")
	open(t, dir)
	wantRefusal(t, dir, "another steadyplan process")
	if _, err := os.Stat(filepath.Join(dir, "queue.db")); err != nil {
		t.Error(err)
	}
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	wantRefusal(t, folderAfter(t, `INSERT INTO river_migration (line, version) VALUES ('main', 9999)`), "a newer steadyplan")
}

func TestDamagedDatabaseIsRefusedAndKept(t *testing.T) {
	t.Parallel()
	path, text := filepath.Join(t.TempDir(), "queue.db"), strings.Repeat("not a database\n", 100)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, filepath.Dir(path), path+" is damaged")
	if got, _ := os.ReadFile(path); string(got) != text {
		t.Error("the file was changed")
	}
}

func TestDamageToAnyPageIsFoundAtTheStart(t *testing.T) {
	t.Parallel()
	dir := folderAfter(t, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
		INSERT INTO river_job (kind, args, state, finalized_at) SELECT 'steadyplan', jsonb(?), 'completed', datetime('now') FROM n`, storedText)
	path := filepath.Join(dir, "queue.db")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	clear(data[len(data)-4096:])
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, dir, "move it and any queue.db-wal")
	if err := os.Rename(path, path+".damaged"); err != nil {
		t.Fatal(err)
	}
	r := open(t, dir)
	r.add(review(1))
	r.wantRuns(1, Depth{})
}
