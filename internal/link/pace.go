package link

import (
	"context"
	"time"

	"golang.org/x/time/rate"
)

// pace spaces publishes out. Its burst is a tenth of a second's worth, so no
// second holds much more than the rate.
type pace struct {
	limiter *rate.Limiter
	// stopping ends the limit: a last publish that is held back would be lost,
	// and a clean disconnect cancels the will that stands in for it.
	stopping <-chan struct{}
}

func newPace(perSecond int, stopping <-chan struct{}) *pace {
	if perSecond == 0 {
		return &pace{rate.NewLimiter(rate.Inf, 0), stopping}
	}
	return &pace{rate.NewLimiter(rate.Limit(perSecond), max(1, perSecond/10)), stopping}
}

// wait returns early if either context ends.
func (p *pace) wait(ctx, alive context.Context) {
	if p.limiter.Limit() == rate.Inf {
		return
	}
	delay := p.limiter.Reserve().Delay()
	if delay == 0 {
		return
	}
	select {
	case <-time.After(delay):
	case <-p.stopping:
	case <-ctx.Done():
	case <-alive.Done():
	}
}
