package mqtttest

import (
	"net/netip"
	"runtime"
	"syscall"
	"testing"
)

// FreeAddr gives a loopback address and port that nothing listens on. On Linux
// the port is the test's until it ends: a socket that is bound but does not
// listen keeps the kernel from handing it out, and lets a server take it by number.
func FreeAddr(t testing.TB) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal("reserve a port:", err)
		}
	}
	syscall.ForkLock.RLock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	syscall.CloseOnExec(socket)
	syscall.ForkLock.RUnlock()
	must(err)
	if runtime.GOOS == "linux" {
		t.Cleanup(func() { _ = syscall.Close(socket) })
	} else {
		defer syscall.Close(socket)
	}
	loopback := [4]byte{127, 0, 0, 1}
	must(syscall.Bind(socket, &syscall.SockaddrInet4{Addr: loopback}))
	must(syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	bound, err := syscall.Getsockname(socket)
	must(err)
	return netip.AddrPortFrom(netip.AddrFrom4(loopback), uint16(bound.(*syscall.SockaddrInet4).Port)).String()
}
