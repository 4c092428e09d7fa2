package devices

import "time"

// Policy is the timing that all devices share.
type Policy struct {
	// An unconfirmed command is repeated after RetryFirst, doubling up to RetryMax.
	RetryFirst, RetryMax time.Duration
	// Enforce corrects every press of a button.
	Enforce bool
	// Settle is how long after a restart or a change a report is not a press.
	Settle time.Duration
	// Hold is the longest that a press keeps a device on.
	Hold time.Duration
}

// DefaultPolicy is the policy of a site that sets none.
var DefaultPolicy = Policy{RetryFirst: 2 * time.Second, RetryMax: 5 * time.Minute, Settle: 30 * time.Second, Hold: 2 * time.Hour}

// backoff is the wait after the nth try, counted from one.
func (p *Policy) backoff(n int) time.Duration {
	wait := p.RetryFirst
	for ; n > 1 && wait < p.RetryMax; n-- {
		wait *= 2
	}
	return min(wait, p.RetryMax)
}

// Backstop says whether plugs are given timers and safe settings.
type Backstop struct {
	Enabled bool
	// Margin is how long after the planned end of an on its timer runs out.
	Margin time.Duration
}

// DefaultBackstop is that of a site that sets none.
var DefaultBackstop = Backstop{Enabled: true, Margin: 5 * time.Minute}
