package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/plain"
)

// initScript is the sandbox's first process. It reaps orphans, and when it ends the kernel kills every other process
// before bubblewrap hears of it. So nothing can still be writing when Run returns.
//
// --die-with-parent does not cover set-up, so it first writes to Pawl, which fails if Pawl has died since.
const initScript = `echo >&4 || exit; exec 4>&- 5<&-; (exec "$@"); exit $?`

func (b *Box) runIsolated(ctx context.Context, c Command) (int, error) {
	status, statusWriter, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer closeAll(status, statusWriter)
	pulse, pulseWriter, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer closeAll(pulse, pulseWriter)
	// 3 is for bubblewrap, and 4 for initScript. 5 keeps 3 writable if Pawl dies: bubblewrap would
	// otherwise be killed by its first report, and leave its child waiting for it for ever.
	inherited := []*os.File{statusWriter, pulseWriter, status}
	closeDoor := func() error { return nil }
	if c.Door != nil {
		var end *os.File
		if end, closeDoor, err = c.Door.attach(&c); err != nil {
			return 0, fmt.Errorf("opening the sandbox's gateway: %w", err)
		}
		defer func() { _ = closeDoor() }()
		inherited = append(inherited, end)
	}
	args, err := b.arguments(c)
	if err != nil {
		return 0, err
	}
	complaints := overhear(&c)
	cmd := command(ctx, c, args)
	report := readReport(status)
	cmd.ExtraFiles, cmd.Cancel, cmd.WaitDelay = inherited, report.kill, 10*time.Second

	runtime.LockOSThread() // --die-with-parent watches the thread that starts bubblewrap, so that one must stay.
	defer runtime.UnlockOSThread()
	err = cmd.Start()
	_ = statusWriter.Close()
	if err != nil {
		return 0, errors.Join(context.Cause(ctx), fmt.Errorf("starting the sandbox: %w", err))
	}
	if _, err := wait(ctx, cmd); err != nil {
		return 0, err
	}
	if code, ran := <-report.code; ran && closeDoor() == nil {
		return code, nil
	}
	return 0, fmt.Errorf("the sandbox failed (%s): %s", cmd.ProcessState, plain.Line(complaints.String()))
}

func (b *Box) arguments(c Command) ([]string, error) {
	args := slices.Clone(b.bwrap)
	for i, m := range c.Mounts {
		if slices.Contains(c.Mounts[:i], m) { // Two programs may need the same.
			continue
		}
		if tool := b.view.coveredBy(m); tool != "" {
			return nil, fmt.Errorf("a mount at %s would cover %s; mount it under /pawl, as sandbox.Work and sandbox.Home are", m.Guest, tool)
		}
		if err := m.prepare(c.Mounts[:i]); err != nil {
			return nil, err
		}
		args = append(args, m.arguments()...)
	}
	return slices.Concat(args, []string{"--chdir", c.Dir, "--", "/bin/sh", "-c", initScript, "sh"}, c.Args), nil
}

// overhear keeps some of c's standard error, where bubblewrap explains its own failures.
func overhear(c *Command) *plain.Buffer {
	complaints := plain.NewBuffer(2 << 10)
	if c.Stderr == nil {
		c.Stderr = complaints
	} else if shared := io.MultiWriter(c.Stderr, complaints); c.Stdout == c.Stderr {
		c.Stdout, c.Stderr = shared, shared // One writer is one pipe, which keeps the two in order.
	} else {
		c.Stderr = shared
	}
	return complaints
}

// A report is what bubblewrap says of a sandbox. Both channels close when it ends.
type report struct {
	first chan *os.Process
	code  chan int // has a value only if the command really ran, which tells a failing command from a failing sandbox
}

func readReport(status io.Reader) report {
	r := report{first: make(chan *os.Process, 1), code: make(chan int, 1)}
	go func() {
		defer close(r.first)
		defer close(r.code)
		var said struct {
			PID  int  `json:"child-pid"`
			Code *int `json:"exit-code"`
		}
		decoder := json.NewDecoder(status)
		if decoder.Decode(&said) != nil || said.PID <= 0 {
			return
		}
		if first, err := os.FindProcess(said.PID); err == nil {
			r.first <- first
		}
		for said.Code == nil {
			if decoder.Decode(&said) != nil {
				return
			}
		}
		r.code <- *said.Code
	}()
	return r
}

// kill ends the sandbox from its first process. Bubblewrap then exits only when all the others are gone.
func (r report) kill() error {
	select {
	case first, started := <-r.first:
		if started {
			return first.Kill()
		}
	case <-time.After(time.Second): // Bubblewrap hangs, and is itself killed after the command's WaitDelay.
	}
	return nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
