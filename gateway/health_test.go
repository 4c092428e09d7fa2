package gateway_test

import (
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/simtank"
)

func TestLockAsksTheMeter(t *testing.T) {
	for _, plug := range meteringPlugs {
		for fault, want := range map[simtank.Fault]api.PowerCheck{simtank.Healthy: api.PowerStopped, simtank.WeldedRelay: api.PowerFlows} {
			r := newRig(t, plug, simtank.Dispenser, time.Date(2027, 3, 1, 6, 0, 0, 0, testSettings().Zone), nil, "daily", "05:00-18:00")
			r.runUntil(8 * time.Minute)
			r.tank.Fault = fault
			r.request(api.VerbLock, `{"device":"h","locked":true}`)
			for r.why().PowerCheck == api.PowerAwaited && r.now < time.Hour {
				r.runUntil(r.now + time.Second)
			}
			if plug.askPower == "" {
				want = api.PowerUnread
			}
			if got := r.why().PowerCheck; got != want || r.now > 8*time.Minute+25*time.Second {
				t.Errorf("%s, %v: %q at %v, want %q", plug.name, fault, got, r.now, want)
			}
		}
	}
}
