// Package control lets the command line reach a running gateway: HTTP over a
// Unix socket in the state folder. The socket's permissions are its only guard.
package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

const (
	socketName = "control.sock"
	socketMode = 0o660
	// maxAddress is the longest path that fits a socket address on every Unix.
	maxAddress = 103
)

// Listen opens the socket, for this user and group only. The caller must hold
// the state folder's lock, because a socket already there is taken as stale.
func Listen(stateDir string) (net.Listener, error) {
	path := filepath.Join(stateDir, socketName)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("control socket: %w", err)
	}
	// Linux gives the file the mode that the socket had before it was bound, so
	// that it is not open to others even for a moment.
	config := net.ListenConfig{Control: func(_, _ string, conn syscall.RawConn) error {
		return conn.Control(func(fd uintptr) { _ = syscall.Fchmod(int(fd), socketMode) })
	}}
	listener, err := withAddress(stateDir, func(address string) (net.Listener, error) {
		return config.Listen(context.Background(), "unix", address)
	})
	if err != nil {
		return nil, fmt.Errorf("control socket %s: %w", path, err)
	}
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	socket := socketFile{listener, path}
	if err := os.Chmod(path, socketMode); err != nil { // the umask may have shut the group out
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

// socketFile removes its socket by the real path, which the address may not be.
type socketFile struct {
	net.Listener
	path string
}

func (s socketFile) Close() error { return errors.Join(s.Listener.Close(), os.Remove(s.path)) }

// withAddress hands use the socket's address. A path too long to be one is
// reached through an open descriptor of the folder.
func withAddress[T any](stateDir string, use func(address string) (T, error)) (none T, err error) {
	if path := filepath.Join(stateDir, socketName); len(path) <= maxAddress {
		return use(path)
	}
	dir, err := os.Open(stateDir)
	if err != nil {
		return none, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), socketName))
}
