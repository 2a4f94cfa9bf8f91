package sandbox

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/testtool"
)

// outOfReach checks that a script prints the canary without a sandbox, and not in one.
func outOfReach(t *testing.T, w *world, script string) {
	t.Helper()
	if out := newWorld(t, None(testtool.Env(t))).sh(script); !strings.Contains(out, canary) {
		t.Fatalf("the control failed: without a sandbox, %s printed %q", script, out)
	}
	if out := w.sh(script); strings.Contains(out, canary) {
		t.Errorf("%s reached the canary: %q", script, out)
	}
}

func TestEnvironmentIsNotInherited(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", canary)
	env := testtool.Env(t).With(environ.Vars{"ANTHROPIC_API_KEY": canary, "npm_config_token": canary})
	for _, w := range []*world{isolated(t, env), newWorld(t, None(env))} {
		w.place.Env["GIVEN"] = "yes"
		if out := w.sh("env"); strings.Contains(out, canary) || !strings.Contains(out, "GIVEN=yes") {
			t.Errorf("isolated=%v: the environment is\n%s", w.Isolated(), out)
		}
	}
}

func TestEnvironmentIsNotInProc(t *testing.T) {
	t.Parallel()
	w := isolated(t, testtool.Env(t).With(environ.Vars{"GITHUB_TOKEN": canary}))
	holder := exec.CommandContext(t.Context(), "sleep", "60")
	holder.Env = []string{"GITHUB_TOKEN=" + canary}
	must(t, holder.Start())
	t.Cleanup(func() { _ = holder.Wait() })
	outOfReach(t, w, fmt.Sprintf("cat /proc/%d/environ", holder.Process.Pid))
	if out := w.sh("cat /proc/[0-9]*/environ"); strings.Contains(out, canary) || !strings.Contains(out, "USER=pawl") {
		t.Errorf("the sandbox's own processes have %q", out)
	}
}

func TestHostFilesAreOutOfReach(t *testing.T) {
	t.Parallel()
	env, state, repository := testtool.Env(t), t.TempDir(), t.TempDir()
	w := isolated(t, env, state, repository)
	for name, dir := range map[string]string{
		"home": env["HOME"], "Pawl's state": state, "the user's repository": repository, "another workspace": newWorld(t, w.Box).work,
	} {
		t.Log(name)
		file := write(t, filepath.Join(dir, "file"), canary, 0o644)
		outOfReach(t, w, fmt.Sprintf("cat %[1]s /proc/1/root%[1]s; ln -sf %[1]s link; cat link", file))
	}
}

func TestHostSocketsAreOutOfReach(t *testing.T) {
	t.Parallel()
	w := isolated(t, testtool.Env(t))
	for _, socket := range []struct{ network, address string }{
		{"tcp", "127.0.0.1:0"},
		{"unix", filepath.Join(t.TempDir(), "s")},
		{"unix", fmt.Sprintf("@pawl-test-%d", os.Getpid())},
	} {
		listener, err := net.Listen(socket.network, socket.address)
		must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				_, _ = io.WriteString(conn, canary)
				_ = conn.Close()
			}
		}()
		outOfReach(t, w, fmt.Sprintf("$SELF dial %s %s", socket.network, listener.Addr()))
	}
	want(t, "routes beyond loopback", w.sh("grep -v '^Iface' /proc/net/route"), "")
}

// It must not run beside other tests, whose calls to New would seal the file before the control sees it.
func TestInheritedFilesAreClosed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the sandbox needs Linux")
	}
	fd, err := syscall.Open(write(t, filepath.Join(t.TempDir(), "file"), canary, 0o644), syscall.O_RDONLY, 0)
	must(t, err)
	defer syscall.Close(fd)
	high, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_DUPFD, 100) // above those that Run sets
	want(t, "dup", errno, 0)
	defer syscall.Close(int(high))
	script := fmt.Sprintf("cat /proc/self/fd/%d", high)
	want(t, "the control", newWorld(t, None(testtool.Env(t))).sh(script), canary)

	w := isolated(t, testtool.Env(t))
	if out := w.sh(script); strings.Contains(out, canary) {
		t.Errorf("the sandbox read %q", out)
	}
	want(t, "open files", w.sh("ls /proc/$$/fd; true"), "0\n1\n2")
}

func TestNoCapabilities(t *testing.T) {
	t.Parallel()
	w := isolated(t, testtool.Env(t))
	want(t, "sets with no capability", w.sh(`grep -Ec '^Cap(Inh|Prm|Eff|Bnd|Amb):\s0+$' /proc/self/status`), "5")
	want(t, "new privileges", w.sh("grep NoNewPrivs /proc/self/status"), "NoNewPrivs:\t1")
	want(t, "user", w.sh("id -u; id -un"), "1000\npawl")
	testtool.Program(t, "unshare")
	const nest = "unshare --user true 2>/dev/null; echo $?"
	want(t, "a user namespace without a sandbox", newWorld(t, None(testtool.Env(t))).sh(nest), "0")
	want(t, "a user namespace in one", w.sh(nest), "1")
}

func TestMountsKeepTheirAccess(t *testing.T) {
	t.Parallel()
	w := isolated(t, testtool.Env(t))
	file := write(t, filepath.Join(t.TempDir(), "file"), "old", 0o666)
	try := func(m Mount, wantInside, wantOutside string) {
		t.Helper()
		m.Host, m.Guest = filepath.Dir(file), "/pawl/mount"
		want(t, "inside", w.sh("(printf new >/pawl/mount/file) 2>/dev/null; cat /pawl/mount/file", m), wantInside)
		outside, _ := os.ReadFile(file)
		want(t, "outside", string(outside), wantOutside)
	}
	try(Mount{Access: ReadOnly}, "old", "old")
	if w.Overlays() {
		try(Mount{Access: Overlay}, "new", "old")
	}
	try(Mount{Access: Writable}, "new", "new")
	want(t, "the mount of /usr", w.sh(`awk '$5 == "/usr" { print substr($6, 1, 2) }' /proc/self/mountinfo`), "ro")
}

func TestMountPointBehindALinkIsRefused(t *testing.T) {
	t.Parallel()
	w, outside := isolated(t, testtool.Env(t)), t.TempDir()
	mask := Mount{Host: write(t, filepath.Join(t.TempDir(), "mask"), "mask", 0o644), Guest: Work + "/settings/file"}
	want(t, "with no link", w.sh("cat settings/file", mask), "mask")
	w.sh("rm -r settings; ln -s " + outside + " settings")
	_, err := w.Run(t.Context(), w.command("true", mask))
	wantError(t, err, "symbolic link", mask.Guest)
	want(t, "files made outside", len(host.list(outside)), 0)
}
