package wheel_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/wheel"
)

func TestCancelRacingItsDueTick(t *testing.T) {
	play(t, wheel.Options{Workers: 4}, func(t *testing.T, s *scene) {
		endings := make([]atomic.Int32, 2000)
		for i := range endings {
			due := time.Duration(1+i%20) * ms
			h := must(s.After(due, func() { endings[i].Add(1) }))
			time.AfterFunc(due, func() {
				if s.Cancel(h) {
					endings[i].Add(1)
				}
			})
		}
		s.expect(time.Second)
		expectOneEndingEach(t, endings)
		if s.Len() != 0 {
			t.Fatalf("Len = %d", s.Len())
		}
	})
}

// On the real clock, with Stop in the thick of it, a timer is refused, fired,
// cancelled or returned, and only one of these.
func TestEveryTimerEndsExactlyOnce(t *testing.T) {
	const clients, each = 4, 5000
	s := newScheduler(t, wheel.Options{Config: wheel.Config{Tick: 10 * time.Microsecond, Slots: 60, MaxPending: 2000}, Workers: 3})
	endings := make([]atomic.Int32, clients*each)
	use := func(i int) {
		due := time.Now().Add(time.Duration(i%500) * time.Microsecond)
		h, err := s.At(due, func() {
			if time.Now().Before(due) {
				t.Errorf("timer %d fired early", i)
			}
			endings[i].Add(1)
		})
		if i%3 == 1 {
			s.ResetAt(h, due.Add(ms))
		}
		if err != nil || i%3 == 2 && s.Cancel(h) {
			endings[i].Add(1)
		}
	}
	var wg sync.WaitGroup
	for client := range clients {
		wg.Go(func() {
			for i := range each {
				use(client*each + i)
			}
			for _, u := range s.Stop() {
				time.Sleep(time.Until(u.Due))
				u.Func()
			}
		})
	}
	wg.Wait()
	expectOneEndingEach(t, endings)
}

func expectOneEndingEach(t *testing.T, endings []atomic.Int32) {
	t.Helper()
	for i := range endings {
		if n := endings[i].Load(); n != 1 {
			t.Fatalf("timer %d ended %d times", i, n)
		}
	}
}
