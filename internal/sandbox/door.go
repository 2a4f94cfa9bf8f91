package sandbox

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// doorAddress is on the sandbox's own loopback, below the ports that the kernel hands out.
const doorAddress = "127.0.0.1:17295"

// A Door is an HTTP address, inside the sandbox, that Pawl itself answers. It serves one command.
type Door struct {
	URL      string
	handler  http.Handler
	listener net.Listener // only without a sandbox
}

// Door prepares a door to handler. Without a sandbox it is a port that other local programs can reach too.
func (b *Box) Door(handler http.Handler) (*Door, error) {
	if b.Isolated() {
		return &Door{URL: "http://" + doorAddress, handler: handler}, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &Door{URL: "http://" + listener.Addr().String(), handler: handler, listener: listener}, nil
}

func (d *Door) serve(listener net.Listener) (stop func()) {
	server := &http.Server{Handler: d.handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }
}

const (
	bridgePath = "/pawl/bridge"
	bridgeFD   = 6 // after the standard three and the three of runIsolated
)

// attach makes c start as the bridge: Pawl's own program, which listens inside the sandbox, hands the listening
// socket out through end, and then becomes the command. So no relay runs inside, and no host socket shows there.
//
// stop closes the door, and fails if it never opened. It may be called more than once.
func (d *Door) attach(c *Command) (end *os.File, stop func() error, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	syscall.ForkLock.RLock()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(pair[0])
		unix.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	c.Mounts = append([]Mount{{Host: self, Guest: bridgePath}}, c.Mounts...)
	c.Args = append([]string{bridgePath}, shellExec(c.Args)...)
	var stopServing func()
	opened := make(chan error, 1)
	go func() {
		defer unix.Close(pair[0])
		listener, err := receiveListener(pair[0])
		if err == nil {
			stopServing = d.serve(listener)
		}
		opened <- err
	}()
	end = os.NewFile(uintptr(pair[1]), "bridge")
	return end, sync.OnceValue(func() error {
		_ = end.Close()
		err := <-opened
		if err == nil {
			stopServing()
		}
		return err
	}), nil
}

func receiveListener(socket int) (net.Listener, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, receiveFlags)
	if errors.Is(err, unix.EINTR) {
		return receiveListener(socket)
	}
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) == 0 {
		return nil, errors.New("the bridge sent no socket")
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "door")
	defer file.Close()
	return net.FileListener(file)
}

// BecomeBridge does not return if this process was started as a sandbox's bridge.
// A program that opens doors must call it first, in main or TestMain.
func BecomeBridge() {
	if os.Args[0] != bridgePath {
		return
	}
	fmt.Fprintln(os.Stderr, "pawl: opening the sandbox's gateway:", bridge(os.Args[1:]))
	os.Exit(126)
}

func bridge(args []string) error {
	listener, err := net.Listen("tcp", doorAddress)
	if err != nil {
		return err
	}
	file, err := listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	if err := unix.Sendmsg(bridgeFD, []byte{0}, unix.UnixRights(int(file.Fd())), nil, 0); err != nil {
		return err
	}
	unix.CloseOnExec(bridgeFD)
	return syscall.Exec(args[0], args, os.Environ())
}
