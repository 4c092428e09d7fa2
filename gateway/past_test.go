package gateway_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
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
			if e.Kind != gateway.EntryConfirmed {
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
