//go:build unix

package permissions_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/internal/need"
)

const databaseConfig = `terraform {
  required_providers {
    postgresql = {
      source = "cyrilgdn/postgresql"
    }
  }
}

provider "postgresql" {
  host     = "127.0.0.1"
  port     = %d
  username = "admin"
  sslmode  = "disable"
}

resource "postgresql_database" "reporting" {
  name       = %q
  template   = "template0"
  lc_collate = "C"
  lc_ctype   = "C"
  encoding   = %q
}

resource "postgresql_role" "dashboards" {
  name = %[2]q

  lifecycle {
    ignore_changes = [roles]
  }
}

resource "postgresql_grant" "create" {
  database    = postgresql_database.reporting.name
  role        = postgresql_role.dashboards.name
  object_type = "database"
  privileges  = ["CREATE"]
}
`

// TestOnRealPostgreSQL replaces a database on a real server with the real provider, once as planned and once with the fix.
func TestOnRealPostgreSQL(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a database server")
	}
	terraform, provider := need.Program(t, "terraform"), need.Path(t, "POSTGRESQL_PROVIDER")
	server := startPostgreSQL(t, need.Path(t, "POSTGRESQL_BIN"))

	for name, fixed := range map[string]bool{"as_planned": false, "fixed": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, terraform, provider)
			granted := func() bool {
				return server.query(t, fmt.Sprintf("select has_database_privilege('%[1]s', '%[1]s', 'CREATE')", name)) == "t"
			}
			w.write("main.tf", fmt.Appendf(nil, databaseConfig, server.port, name, "SQL_ASCII"))
			w.run("apply", "-auto-approve")
			if !granted() {
				t.Fatal("the first apply granted nothing")
			}

			w.write("main.tf", fmt.Appendf(nil, databaseConfig, server.port, name, "UTF8"))
			lost := only(t, w.check(), "grant-lost")
			want := finding.Access{Who: name, Role: "CREATE", On: name, Effect: finding.Lost}
			if !lost.Blocks() || len(lost.Access) != 1 || lost.Access[0] != want {
				t.Fatalf("got %s with %v, want an error with %v", lost.Severity, lost.Access, want)
			}
			if fixed {
				for file, text := range must(edit.Apply(os.DirFS(w.dir), lost.Fix)) {
					w.write(file, text)
				}
				if again := ofRule(w.check(), "grant-lost"); len(again) > 0 {
					t.Errorf("after the fix: %s", again[0].Message())
				}
			}

			w.run("apply", "tfplan")
			if granted() != fixed {
				t.Fatalf("after one apply the privilege is there: %t, want %t", !fixed, fixed)
			}
			if next := w.plan().Counts(); (next == plan.Counts{}) != fixed {
				t.Errorf("the next plan has %+v", next)
			}
		})
	}
}

type postgreSQL struct {
	bin  string
	port int
}

func startPostgreSQL(t *testing.T, bin string) postgreSQL {
	// The server's user could not enter t.TempDir.
	dir := must(os.MkdirTemp("", "steadyplan-postgresql-"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var as syscall.SysProcAttr
	if os.Geteuid() == 0 {
		// PostgreSQL refuses to run as root.
		nobody := must(user.Lookup("nobody"))
		uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
		if err := os.Chown(dir, uid, gid); err != nil {
			t.Fatal(err)
		}
		as.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	run := func(program string, args ...string) {
		command := exec.Command(filepath.Join(bin, program), args...)
		command.Dir, command.SysProcAttr, command.Env = dir, &as, []string{"PGDATA=data", "LC_ALL=C"}
		if out, err := command.CombinedOutput(); err != nil {
			log, _ := os.ReadFile(filepath.Join(dir, "log"))
			t.Fatalf("%s: %v\n%s%s", program, err, out, log)
		}
	}
	run("initdb", "--username=admin", "--auth=trust", "--no-sync")

	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	server := postgreSQL{bin: bin, port: listener.Addr().(*net.TCPAddr).Port}
	_ = listener.Close()
	options := fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off", server.port)
	run("pg_ctl", "start", "--wait", "--timeout=180", "--log=log", "--options="+options)
	t.Cleanup(func() { run("pg_ctl", "stop", "--mode=immediate") })
	return server
}

func (s postgreSQL) query(t *testing.T, sql string) string {
	t.Helper()
	psql := exec.Command(filepath.Join(s.bin, "psql"), "-XAt", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-U", "admin", "-c", sql, "postgres")
	psql.Env = []string{"LC_ALL=C"}
	out, err := psql.CombinedOutput()
	if err != nil {
		t.Fatalf("psql: %v\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// workspace is a root module that Terraform runs in, with nothing downloaded.
type workspace struct {
	t              *testing.T
	terraform, dir string
}

func newWorkspace(t *testing.T, terraform, provider string) workspace {
	w := workspace{t: t, terraform: terraform, dir: t.TempDir()}
	w.write("terraformrc", fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    \"cyrilgdn/postgresql\" = %q\n  }\n}\n", provider))
	return w
}

func (w workspace) write(name string, text []byte) {
	if err := os.WriteFile(filepath.Join(w.dir, name), text, 0o600); err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) run(args ...string) []byte {
	w.t.Helper()
	var problems bytes.Buffer
	command := exec.Command(w.terraform, args...)
	command.Dir, command.Stderr = w.dir, &problems
	command.Env = []string{"HOME=" + w.dir, "TF_CLI_CONFIG_FILE=" + filepath.Join(w.dir, "terraformrc"), "CHECKPOINT_DISABLE=1", "TF_INPUT=0"}
	out, err := command.Output()
	if err != nil {
		w.t.Fatalf("terraform %s: %v\n%s%s", args[0], err, out, problems.Bytes())
	}
	return out
}

func (w workspace) plan() *plan.Plan {
	w.run("plan", "-out=tfplan")
	p := must(plan.Read(bytes.NewReader(w.run("show", "-json", "tfplan")), "plan.json"))[0]
	p.Root = "."
	return p
}

func (w workspace) check() *checks.Report {
	return checks.Run(checks.Request{Plans: []*plan.Plan{w.plan()}, Head: os.DirFS(w.dir), Config: config.Default()})
}
