package notify

import (
	"context"
	"time"
)

const (
	beatEvery = time.Minute
	// recheckEvery is how soon the first beat follows once switching works.
	recheckEvery = 2 * time.Second
)

// Beat fetches an address each minute while switching works, until ctx ends.
// trouble hears nil for each success, and the cause of a lasting failure.
func Beat(ctx context.Context, address Secret, switchingWorks func() bool, trouble func(error)) {
	failures := 0
	for due := time.Now(); sleepUntil(ctx, due, nil); {
		if !switchingWorks() {
			due = time.Now().Add(recheckEvery)
			continue
		}
		due = time.Now().Add(beatEvery)
		_, err := fetch(ctx, address, nil)
		failures++
		if err == nil {
			failures = 0
		}
		if err == nil || (failures >= alertAfter && ctx.Err() == nil) {
			trouble(err)
		}
	}
}
