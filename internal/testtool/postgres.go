package testtool

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// nobody is the user that PostgreSQL runs as when the tests run as root, which it refuses to be.
const nobody = 65534

// Postgres runs an empty PostgreSQL server until the test ends, and returns its URL. It listens only on a socket in its own folder.
func Postgres(t testing.TB) string {
	t.Helper()
	program, err := exec.LookPath("postgres")
	if err != nil {
		program = Program(t, "postgres")
	}
	if program, err = filepath.EvalSymlinks(program); err != nil {
		t.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "postgres") // Short enough for a socket's path, and reachable by another user.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var as syscall.SysProcAttr
	if os.Getuid() == 0 {
		as.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			t.Fatal(err)
		}
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(program), name), append(args, "-D", "data")...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"PATH=/usr/bin:/bin"}, &as
		return cmd
	}
	if out, err := command("initdb", "--no-sync", "--auth=trust", "--username=pawl", "--no-locale", "--encoding=UTF8").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	server := command("postgres", "-h", "", "-k", dir)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT)
		_ = server.Wait()
	})
	address := "postgres://pawl@/postgres?host=" + url.QueryEscape(dir)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgx.Connect(context.Background(), address)
		if err == nil {
			_ = conn.Close(context.Background())
			return address
		}
		if time.Now().After(deadline) {
			t.Fatalf("PostgreSQL did not start: %v", err)
		}
	}
}
