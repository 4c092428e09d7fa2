//go:build !peer

package main

import (
	"github.com/tapwheel/tapwheel/bench/fleet"
	"github.com/tapwheel/tapwheel/bench/result"
	"github.com/tapwheel/tapwheel/bench/timers"
)

// These works link tapwheel's own packages. The peers are built without them,
// since they would add to a peer's RSS.
func init() {
	works["timers"] = func(b *bench) ([]result.Row, error) { return timers.Run(b.runs) }
	works["fleet"] = func(*bench) ([]result.Row, error) { return fleet.Run() }
}
