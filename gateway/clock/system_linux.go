package clock

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Synchronised is false where a sandbox forbids the question.
func (*systemClock) Synchronised() bool {
	state, err := unix.Adjtimex(&unix.Timex{})
	return err == nil && state != unix.TIME_ERROR
}

func timeAsleep() time.Duration {
	var boot, monotonic unix.Timespec
	if unix.ClockGettime(unix.CLOCK_BOOTTIME, &boot) != nil || unix.ClockGettime(unix.CLOCK_MONOTONIC, &monotonic) != nil {
		return 0
	}
	return time.Duration(boot.Nano() - monotonic.Nano())
}

func bootID() string { return kernelValue("/proc/sys/kernel/random/boot_id") }

// hasRTC does not count a real-time clock that has lost the time, as one with
// no battery has after a power cut.
func hasRTC() bool {
	readings, _ := filepath.Glob("/sys/class/rtc/*/since_epoch")
	return slices.ContainsFunc(readings, func(path string) bool {
		seconds, err := strconv.ParseInt(kernelValue(path), 10, 64)
		return err == nil && seconds >= firstPlausibleTime.Unix()
	})
}

// kernelValue gives "" for a value that cannot be read.
func kernelValue(path string) string {
	text, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text))
}
