package gateway_test

import (
	"time"

	"github.com/tapwheel/tapwheel/gateway/clock"
)

// suspend-and-set DURATION DATE TIME: the clock is set before the gateway sees that it has woken.
func init() {
	steps["suspend-and-set"] = func(s *site, a []string) {
		d := must(time.ParseDuration(a[0]))
		s.now = clock.Now{Wall: s.parseTime(a[1], a[2]), Elapsed: s.now.Elapsed + d, Asleep: s.now.Asleep + d}
	}
}
