package gateway_test

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

func (r *running) kinds(id devices.ID, limit int) string {
	var kinds []string
	for _, e := range must(r.History(store.HistoryQuery{Device: id, Limit: limit})) {
		kinds = append(kinds, strings.TrimSpace(fmt.Sprint(e.Kind, " ", e.Group)))
	}
	return strings.Join(kinds, ", ")
}

func TestReadingHistoryWritesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := run(t.TempDir(), &bubbleClock{start: time.Now(), pace: 1})
		defer r.stop()
		<-r.schedule("a daily 05:00-18:00")
		<-r.schedule("b daily 05:00-18:00")
		synctest.Wait()
		before := r.db.commits.Load()
		for limit, want := range map[int]string{10: "start, schedule, command, confirmed", 3: "schedule, command, confirmed", 1: "confirmed"} {
			if got := r.kinds("b", limit); got != want {
				t.Errorf("the last %d are %s, want %s", limit, got, want)
			}
		}
		synctest.Wait()
		if n := r.db.commits.Load() - before; n != 0 {
			t.Errorf("%d commits", n)
		}
	})
}

func TestReadingUsageWritesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := run(t.TempDir(), &bubbleClock{start: time.Now(), pace: 1})
		defer r.stop()
		<-r.schedule("a daily 05:00-18:00")
		<-r.schedule("b daily 05:00-06:30")
		today := schedule.DateOf(monday, monday.Location())
		// First an hour that is stored and an open tally; then also an hour that awaits a commit.
		for _, c := range []struct {
			wait  time.Duration
			hours float64
		}{{87 * time.Minute, 1.45}, {36 * time.Minute, 2.05}} {
			time.Sleep(c.wait)
			synctest.Wait()
			before := r.db.commits.Load()
			report, days := must(r.Usage(today, today)), must(r.Days("a", today-1, today))
			if math.Abs(report.Total.HoursOn-c.hours-0.5) > 0.01 || days[0].HoursOn != 0 || math.Abs(days[1].HoursOn-c.hours) > 0.01 {
				t.Errorf("after %v hours: %+v and %+v", c.hours, report.Total, days)
			}
			if yesterday := must(r.Usage(today-1, today-1)); yesterday.Total.HoursOn != 0 {
				t.Errorf("yesterday: %+v", yesterday.Total)
			}
			synctest.Wait()
			if n := r.db.commits.Load() - before; n != 0 {
				t.Errorf("%d commits", n)
			}
		}
	})
}

func TestHistoryReadDuringCommitsHasEachEntryOnce(t *testing.T) {
	t.Parallel()
	r := run(t.TempDir(), &bubbleClock{start: time.Now(), pace: 1})
	defer r.stop()
	const count = 100
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i := range count {
			<-r.schedule(fmt.Sprintf("d%d daily 05:00-18:00", i))
		}
	})
	for last, deadline := 0, time.Now().Add(time.Minute); last < count; {
		confirmed := map[devices.ID]int{}
		for _, e := range must(r.History(store.HistoryQuery{Limit: 10 * count})) {
			if e.Kind != api.EntryConfirmed {
				continue
			}
			confirmed[e.Device]++
			if confirmed[e.Device] > 1 {
				t.Fatalf("%s is confirmed twice", e.Device)
			}
		}
		if len(confirmed) < last || time.Now().After(deadline) {
			t.Fatalf("%d confirmations, after %d", len(confirmed), last)
		}
		last = len(confirmed)
	}
}
