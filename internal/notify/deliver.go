package notify

import (
	"context"
	"errors"
	"time"

	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/store"
)

const (
	// gatherFor is how long an alert waits for those raised beside it. With the
	// retries, it keeps a destination under the 20 messages a minute that WeCom and DingTalk allow.
	gatherFor  = 5 * time.Second
	firstRetry = 2 * time.Second
	maxRetry   = time.Minute
	// alertAfter failures in a row are more than a hiccup.
	alertAfter = 4
)

// Backlog holds notices until they are taken, across restarts.
type Backlog interface {
	// Waiting gives a destination's notices, oldest first, and a channel that tells of any later one.
	Waiting(to string) ([]*store.Notice, <-chan struct{})
	Taken(to string, notices []*store.Notice)
	// Trouble raises the alert about a destination, or with a nil cause clears it.
	Trouble(to string, cause error)
}

// Deliver sends the destination its notices until ctx ends.
func (d Destination) Deliver(ctx context.Context, gatewayID string, backlog Backlog) {
	for due := time.Now().Add(firstRetry); ctx.Err() == nil; {
		if notices, more := backlog.Waiting(d.Name); len(notices) == 0 {
			backlog.Trouble(d.Name, nil)
			wake.Await(ctx, more)
			due = time.Now().Add(gatherFor)
		}
		if sleepUntil(ctx, due, nil) {
			due = d.insist(ctx, gatewayID, backlog)
		}
	}
}

// insist sends what is waiting until one message is taken, and says when the next may go.
func (d Destination) insist(ctx context.Context, gatewayID string, backlog Backlog) (next time.Time) {
	for attempt, retry := 1, firstRetry; ctx.Err() == nil; attempt, retry = attempt+1, min(2*retry, maxRetry) {
		began := time.Now()
		notices, more := backlog.Waiting(d.Name)
		if len(notices) == 0 {
			break
		}
		told, err := d.send(ctx, gatewayID, notices)
		if err == nil {
			backlog.Taken(d.Name, told)
			backlog.Trouble(d.Name, nil)
			if d.Format == Plain && len(told) < len(notices) {
				return began // a program has no rate to keep to
			}
			return began.Add(gatherFor)
		}
		if attempt >= alertAfter && ctx.Err() == nil {
			backlog.Trouble(d.Name, err)
		}
		refused, _ := errors.AsType[refusal](err)
		due := time.Now().Add(max(retry, refused.retryAfter))
		if refused.retryAfter <= 0 {
			// A new alert does not sit out a long pause, since the destination may be back.
			sleepUntil(ctx, due, more)
			due = time.Now().Add(min(time.Until(due), gatherFor))
		}
		sleepUntil(ctx, due, nil)
	}
	return time.Now()
}

// sleepUntil ends early if woken. It is false if ctx has ended.
func sleepUntil(ctx context.Context, t time.Time, woken <-chan struct{}) bool {
	return wake.Sleep(ctx, time.Until(t), woken) == nil
}
