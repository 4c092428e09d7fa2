package backstop

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

const canBeAsked = withTimers + " shelly1"

func TestAnOffHidesNoPress(t *testing.T) {
	for _, away := range []time.Duration{10 * time.Minute, 2 * time.Hour} {
		withEach(t, canBeAsked, 0, func(s *site, p *plug) {
			s.disconnect(p)
			s.wait(time.Minute)
			p.Press()
			s.request("override", p, `"state":"off","for":"1h"`)
			s.wait(away)
			s.connect(p)
			s.until("17:00:00")
			if reason := s.status(p).Reason; p.On() || reason != devices.ReasonButton {
				s.t.Errorf("after %v away, on: %t, for the reason %s", away, p.On(), reason)
			}
		})
	}
}

// Nobody presses here, while outages overlap offs, ons, timers and each other.
func TestSeededOutagesAreNoPress(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed=", seed+1), func(t *testing.T) {
			withEach(t, canBeAsked, 0, func(s *site, p *plug) {
				r := &run{site: s, rand: rand.New(rand.NewPCG(seed+1, 0))}
				changed, wasOn := s.now, p.On()
				s.check = func() {
					if p.On() != wasOn {
						changed, wasOn = s.now, p.On()
					}
					if s.core != nil && s.status(p).Reason == devices.ReasonButton {
						s.t.Fatal("it is held as if pressed")
					}
				}
				for range 30 {
					s.wait(r.upTo([]time.Duration{time.Second, 10 * time.Minute, 8 * time.Hour}[r.rand.IntN(3)]))
					// A crash within a minute of an off may show a press.
					r.overlap(p, s.now.Sub(changed) > 2*time.Minute)
				}
			})
		})
	}
}

func (r *run) overlap(p *plug, mayCrash bool) {
	switch choice := r.rand.IntN(8); {
	case choice < 2 && p.connected:
		r.disconnect(p)
	case choice < 2:
		r.connect(p)
	case choice < 5:
		r.request("override", p, `"state":%q,"in":"%ds","for":"%ds"`, []string{"on", "off"}[r.rand.IntN(2)], 1+r.rand.IntN(2)*r.rand.IntN(20_000), 2+r.rand.IntN(10_000))
	case choice == 5:
		r.schedule(p, "07:00", []string{"12:00", "18:00", "23:00"}[r.rand.IntN(3)])
	case choice == 6 && !p.connected:
		r.note("%s loses power", p.id)
		p.LosePower()
	case mayCrash:
		r.kill()
		r.wait(r.upTo([]time.Duration{time.Minute, 20 * time.Hour}[r.rand.IntN(2)]))
		r.start()
	}
}
