// Package control lets the command line reach a running gateway: HTTP over a
// Unix socket in the state folder or, if that cannot take one, in the runtime
// folder. The socket's permissions are its only guard.
package control

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/httpserve"
	"github.com/tapwheel/tapwheel/internal/service"
)

const (
	socketName = "control.sock"
	socketMode = 0o660
	// maxAddress is the longest path that fits a socket address on every Unix.
	maxAddress = 103
	// serviceRuntimeDir is the service's runtime folder, which a shell is not told.
	serviceRuntimeDir = "/run/tapwheel"
)

// Listen opens the socket, for this user and group only. The caller must hold
// the state folder's lock, because a socket already there is taken as stale.
func Listen(stateDir string) (net.Listener, error) {
	return firstThatWorks(socketPaths(stateDir, runtimeDir()), listenAt)
}

// Serve answers on listener until ctx ends, lets the calls in progress finish, and closes it.
func Serve(ctx context.Context, listener net.Listener, s *service.Service) error {
	mux := http.NewServeMux()
	for _, route := range s.Routes() {
		mux.Handle(route.Pattern, route.Handler(func(*http.Request) api.Actor { return api.Admin(api.SourceCommandLine) }))
	}
	return httpserve.Until(ctx, &http.Server{Handler: mux, ReadTimeout: time.Minute}, listener)
}

func runtimeDir() string {
	first, _, _ := strings.Cut(os.Getenv("RUNTIME_DIRECTORY"), ":")
	return first
}

// socketPaths lists the places for a state folder's socket, the usual one first.
// The others are named after the folder, so that no call reaches another gateway.
func socketPaths(stateDir string, runtimeDirs ...string) []string {
	paths := []string{filepath.Join(stateDir, socketName)}
	if absolute, err := filepath.Abs(stateDir); err == nil {
		stateDir = absolute
	}
	sum := sha256.Sum256([]byte(stateDir))
	for _, dir := range runtimeDirs {
		if dir != "" {
			paths = append(paths, filepath.Join(dir, fmt.Sprintf("control-%x.sock", sum[:8])))
		}
	}
	return paths
}

// firstThatWorks gives the first success, or else the first error.
func firstThatWorks[T any](paths []string, try func(path string) (T, error)) (none T, first error) {
	for _, path := range paths {
		result, err := try(path)
		if err == nil {
			return result, nil
		}
		first = cmp.Or(first, err)
	}
	return none, first
}

func listenAt(path string) (net.Listener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("control socket: %w", err)
	}
	// Linux gives the file the mode that the socket had before it was bound, so
	// that it is not open to others even for a moment.
	config := net.ListenConfig{Control: func(_, _ string, conn syscall.RawConn) error {
		return conn.Control(func(fd uintptr) { _ = syscall.Fchmod(int(fd), socketMode) })
	}}
	listener, err := withAddress(path, func(address string) (net.Listener, error) {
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
func withAddress[T any](path string, use func(address string) (T, error)) (none T, err error) {
	if len(path) <= maxAddress {
		return use(path)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return none, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)))
}
