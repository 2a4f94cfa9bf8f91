package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// A process is a running program, with all that it has printed, and when.
type process struct {
	lab   *lab
	cmd   *exec.Cmd
	ended chan struct{}

	mu      sync.Mutex
	printed []byte
	writes  []write
}

type write struct {
	end int // in printed
	at  time.Time
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.printed = append(p.printed, data...)
	p.writes = append(p.writes, write{len(p.printed), time.Now()})
	return len(data), nil
}

func (l *lab) start(dir, program string, args ...string) *process {
	p := &process{lab: l, cmd: exec.CommandContext(l.ctx, program, args...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, l.env.List(), p, p
	p.cmd.Cancel, p.cmd.WaitDelay = func() error { return p.cmd.Process.Signal(syscall.SIGTERM) }, 30*time.Second
	check(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.ended)
	}()
	l.later(func() { <-p.ended })
	return p
}

func (l *lab) pawl(args ...string) *process {
	return l.start(l.dir, filepath.Join(l.tools, "pawl"), args...)
}

// shell runs a script, which must succeed.
func (l *lab) shell(dir, script string, args ...string) *process {
	return l.start(dir, "sh", append([]string{"-ec", script, "sh"}, args...)...).succeed()
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.printed)
}

// require fails the row with the end of the program's output, unless something holds.
func (p *process) require(holds bool, what string) {
	if !holds {
		out := p.output()
		expect(false, "%q %s:\n%s", p.cmd.Args, what, out[max(0, len(out)-3000):])
	}
}

func (p *process) succeed() *process {
	<-p.ended
	p.require(p.cmd.ProcessState.Success(), "ended with "+p.cmd.ProcessState.String())
	return p
}

func (p *process) stop() {
	_ = p.cmd.Cancel()
	<-p.ended
}

func (p *process) alive() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func (p *process) count(pattern string) int {
	return len(regexp.MustCompile(pattern).FindAllStringIndex(p.output(), -1))
}

// await waits until the program has printed so many matches.
func (p *process) await(pattern string, matches int) {
	p.lab.until(pattern, func() bool {
		alive, found := p.alive(), p.count(pattern) >= matches
		p.require(alive || found, "ended before it printed "+pattern)
		return found
	})
}

// when returns the time at which the program first printed a match.
func (p *process) when(pattern string) (at time.Time) {
	p.await(pattern, 1)
	end := regexp.MustCompile(pattern).FindStringIndex(p.output())[1]
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.writes {
		if at = w.at; w.end >= end {
			break
		}
	}
	return at
}

// peakMemory returns the most that the process has had resident, in MB.
func (p *process) peakMemory() int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)))
	return must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))) / 1024
}
