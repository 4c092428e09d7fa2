package gateway_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/store"
)

// bubbleClock starts on a Monday at 06:00, and runs pace times as fast as the
// clock that timers use.
type bubbleClock struct {
	start        time.Time
	pace         float64
	step         atomic.Int64
	synchronised atomic.Bool
}

var monday = time.Date(2026, 9, 7, 6, 0, 0, 0, testSettings().Zone)

func (c *bubbleClock) Now() clock.Now {
	elapsed := time.Since(c.start)
	return clock.Now{Wall: monday.Add(time.Duration(float64(elapsed)*c.pace) + time.Duration(c.step.Load())), Elapsed: elapsed}
}

func (*bubbleClock) NewTimer(ring func()) clock.Timer { return time.AfterFunc(0, ring) }
func (c *bubbleClock) Machine() clock.Machine         { return clock.Machine{HasRTC: true} }
func (c *bubbleClock) Synchronised() bool             { return c.synchronised.Load() }

// slowStore takes its time over every commit.
type slowStore struct {
	*store.Store
	delay   atomic.Int64
	commits atomic.Int64
}

func (s *slowStore) Commit(b *store.Batch) error {
	s.commits.Add(1)
	time.Sleep(time.Duration(s.delay.Load()))
	return s.Store.Commit(b)
}

// running is a Gateway with all its goroutines, inside a synctest bubble.
type running struct {
	*gateway.Gateway
	clock *bubbleClock
	db    *slowStore
	beats atomic.Int64
	stop  func() []sent
}

type sent struct {
	at time.Time
	devices.Command
}

func run(dir string, clock *bubbleClock) *running {
	r := &running{clock: clock, db: &slowStore{Store: must(store.Open(dir))}}
	r.Gateway = must(gateway.New(testSettings(), r.db, clock))
	ctx, cancel := context.WithCancel(context.Background())
	var commands []sent
	var tasks sync.WaitGroup
	tasks.Go(func() { r.Run(ctx, func() { r.beats.Add(1) }) })
	r.DeviceLinkUp()
	r.RequestLinkUp()
	tasks.Go(func() {
		for out, err := r.NextCommand(ctx); err == nil; out, err = r.NextCommand(ctx) {
			command := sent{at: clock.Now().Wall}
			if json.Unmarshal(out.Payload, &command.Command) == nil {
				commands = append(commands, command)
				r.Receive(gateway.Message{Topic: strings.TrimSuffix(out.Topic, "command") + "state", Payload: out.Payload})
			}
		}
	})
	r.stop = func() []sent {
		cancel()
		tasks.Wait()
		_ = r.db.Close()
		return commands
	}
	return r
}

func (r *running) schedule(words string) <-chan api.Reply {
	request, err := protocol.Parse(api.VerbSchedule, []byte(scheduleJSON("device", strings.Fields(words))))
	if err != nil {
		panic(err)
	}
	return r.Submit(request)
}

// expect checks commands against "Mon 07:00 on" lines: never early, and late
// by no more than the slack.
func expect(t *testing.T, commands []sent, slack time.Duration, want ...string) {
	t.Helper()
	var got []string
	for _, command := range commands {
		line := command.at.Format("Mon 15:04 ") + command.State.String()
		if late := command.at.Sub(command.at.Truncate(time.Minute)); late > slack {
			line += fmt.Sprintf(" and %v", late)
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("commands differ (-want +got):\n%s", diff)
	}
}

func inBubble(t *testing.T, pace float64, test func(t *testing.T, dir string, clock *bubbleClock)) {
	t.Parallel()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) { test(t, dir, &bubbleClock{start: time.Now(), pace: pace}) })
}

func TestRunsThroughMidnightAndARestart(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, dir string, clock *bubbleClock) {
		r := run(dir, clock)
		<-r.schedule("lobby mon-fri 07:00-18:00")
		time.Sleep(26 * time.Hour)
		expect(t, r.stop(), 0, "Mon 06:00 off", "Mon 07:00 on", "Mon 18:00 off", "Tue 07:00 on")
		if beats := r.beats.Load(); beats < 26*3600 {
			t.Errorf("the watchdog was fed %d times in 26 hours, want once a second", beats)
		}

		r = run(dir, clock)
		time.Sleep(time.Minute)
		expect(t, r.stop(), 0, "Tue 08:00 on")
	})
}

func TestEdgesFollowTheWallClockThroughDrift(t *testing.T) {
	for _, pace := range []float64{0.99, 1.01} {
		t.Run(fmt.Sprint(pace), func(t *testing.T) {
			inBubble(t, pace, func(t *testing.T, dir string, clock *bubbleClock) {
				r := run(dir, clock)
				<-r.schedule("lobby daily 07:00-08:00")
				time.Sleep(3 * time.Hour)
				expect(t, r.stop(), 11*time.Millisecond, "Mon 06:00 off", "Mon 07:00 on", "Mon 08:00 off")
			})
		})
	}
}

func TestSlowDiskDelaysNoCommandAndSharesCommits(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, dir string, clock *bubbleClock) {
		r := run(dir, clock)
		<-r.schedule("lobby daily 06:01-18:00")
		time.Sleep(59 * time.Second)
		r.db.delay.Store(int64(3 * time.Second))
		r.db.commits.Store(0)
		var replies []<-chan api.Reply
		for i := range 100 {
			replies = append(replies, r.schedule(fmt.Sprintf(`d%d "enabled":false`, i)))
		}
		for _, reply := range replies {
			if got := <-reply; !got.OK {
				t.Errorf("refused: %v", got.Error)
			}
		}
		if commits := r.db.commits.Load(); commits > 2 {
			t.Errorf("100 requests took %d commits, want at most 2", commits)
		}
		expect(t, r.stop(), 0, "Mon 06:00 off", "Mon 06:01 on")
	})
}

func TestRequestAfterStopIsRefused(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, dir string, clock *bubbleClock) {
		r := run(dir, clock)
		r.stop()
		if reply := <-r.schedule("lobby"); reply.OK || reply.Error.Code != api.CodeUnavailable {
			t.Errorf("got %+v, want unavailable", reply)
		}
	})
}

func TestClockStepIsNoticedWithinASecond(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, dir string, clock *bubbleClock) {
		r := run(dir, clock)
		<-r.schedule("lobby daily 07:00-18:00")
		time.Sleep(time.Minute)
		clock.step.Store(int64(4 * time.Hour))
		time.Sleep(time.Minute)
		expect(t, r.stop(), time.Second, "Mon 06:00 off", "Mon 10:01 on")
	})
}

func TestKernelCanVouchForAClockThatWentBack(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, dir string, clock *bubbleClock) {
		r := run(dir, clock)
		<-r.schedule("lobby daily 05:00-18:00")
		time.Sleep(5 * time.Minute)
		r.stop()
		clock.step.Store(int64(-2 * time.Minute))
		r = run(dir, clock)
		time.Sleep(10 * time.Minute)
		clock.synchronised.Store(true)
		time.Sleep(time.Minute)
		expect(t, r.stop(), time.Second, "Mon 06:13 on")
	})
}

func TestStuckDiskRaisesAnAlertAndRefusesWhatWaits(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, dir string, clock *bubbleClock) {
		r := run(dir, clock)
		<-r.schedule("lobby daily 06:01-18:00")
		r.db.delay.Store(int64(2 * time.Minute))
		first := r.schedule(`a "enabled":false`)
		synctest.Wait()
		if reply := <-r.schedule(`b "enabled":false`); reply.OK || reply.Error.Code != api.CodeUnavailable {
			t.Errorf("got %+v, want unavailable", reply)
		}
		if alerts := r.Status().Alerts; len(alerts) != 1 || alerts[0].Kind != api.AlertStorage {
			t.Errorf("got %+v, want a storage alert", alerts)
		}
		r.db.delay.Store(0)
		if reply := <-first; !reply.OK || len(r.Status().Alerts) != 0 {
			t.Errorf("got %+v and %+v, want ok and no alert", reply, r.Status().Alerts)
		}
		expect(t, r.stop(), 0, "Mon 06:00 off", "Mon 06:01 on")
	})
}
