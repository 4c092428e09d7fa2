package clock

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// NewTimer gives one of the kernel's if it can. Go's own ring tens of
// milliseconds late while every core helps to collect a large heap, but the
// collector does make way for a file that is ready.
func (*systemClock) NewTimer(ring func()) Timer {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return time.AfterFunc(time.Second, ring)
	}
	t := kernelTimer{fd, os.NewFile(uintptr(fd), "timer")}
	go func() {
		for expiries := make([]byte, 8); ; ring() {
			if _, err := t.file.Read(expiries); err != nil {
				return
			}
		}
	}()
	return t
}

type kernelTimer struct {
	fd   int
	file *os.File
}

func (t kernelTimer) Reset(d time.Duration) bool {
	return unix.TimerfdSettime(t.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(max(1, d.Nanoseconds()))}, nil) == nil
}

func (t kernelTimer) Stop() bool { return t.file.Close() == nil }
