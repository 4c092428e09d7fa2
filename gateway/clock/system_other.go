//go:build !linux

package clock

import "time"

// Other systems are developers' machines, whose clocks are taken on trust.

func (*systemClock) Synchronised() bool { return true }

func (*systemClock) NewTimer(ring func()) Timer { return time.AfterFunc(time.Second, ring) }

func timeAsleep() time.Duration { return 0 }
func bootID() string            { return "" }
func hasRTC() bool              { return true }
