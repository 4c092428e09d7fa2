// Package wake lets one goroutine sleep, and another wake it.
package wake

import (
	"context"
	"time"
)

// Raise never blocks. On a channel with room for one, wake-ups that pile up merge.
func Raise(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// Await waits for a signal. It is false if ctx ends first.
func Await[T any](ctx context.Context, signal <-chan T) bool {
	select {
	case <-signal:
		return true
	case <-ctx.Done():
		return false
	}
}

// Sleep ends early on a signal, which may be nil. It fails only if ctx has ended.
func Sleep(ctx context.Context, length time.Duration, signal <-chan struct{}) error {
	select {
	case <-ctx.Done():
	case <-signal:
	case <-time.After(length):
	}
	return ctx.Err()
}
