package gateway_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const maxPublished = 100_000

// longID is as long in bytes as an id can be.
func longID(n int) devices.ID {
	return devices.ID(fmt.Sprintf("%s%04d", strings.Repeat("𠀀", 60), n))
}

func startedSite(t *testing.T) *site {
	t.Parallel()
	s := newSite(t)
	s.now.Wall = monday
	s.start()
	return s
}

func (s *site) apply(request api.Request) {
	s.core.Submit(request, func(r api.Reply) {
		if !r.OK {
			s.t.Fatal(r.Error)
		}
	})
	s.settle()
}

// startedOn starts a site on rows that would take long to reach by requests.
func startedOn(t *testing.T, rows *store.Batch) *site {
	s := startedSite(t)
	if err := s.db.Commit(rows); err != nil {
		t.Fatal(err)
	}
	s.kill()
	s.start()
	return s
}

func TestStatusStaysSmallWithManyAlerts(t *testing.T) {
	s := startedSite(t)
	var request api.Request
	for n := range 500 {
		request.Changes = append(request.Changes, api.SetSchedule{Device: longID(n), Schedule: schedule.Schedule{}})
	}
	s.apply(request)
	for n := range 500 {
		s.say(string(longID(n)), "online", "false", false)
	}
	s.runUntil(monday.Add(time.Minute))
	s.core.DeviceLinkDown(errors.New(strings.Repeat("<", 200_000)))
	s.runUntil(monday.Add(2 * time.Minute))

	var status api.Status
	if err := json.Unmarshal([]byte(s.retained["status"]), &status); err != nil {
		t.Fatal(err)
	}
	if size := len(s.retained["status"]); size > maxPublished || status.Alerts[0].Kind != api.AlertLink || status.AlertCounts[api.AlertOffline] != 500 {
		t.Errorf("got %d bytes, first %s, counts %v", size, status.Alerts[0].Kind, status.AlertCounts)
	}
}

func TestOutboxKeepsTheNewest(t *testing.T) {
	var full store.Batch
	for n := range 20_000 {
		full.Outbox.Add.Items = append(full.Outbox.Add.Items, store.OutboxItem{Deleted: devices.ID(fmt.Sprint(n))})
	}
	s := startedOn(t, &full)
	s.core.RequestLinkDown(errors.New("no route"))
	s.runUntil(monday.Add(time.Minute))
	letters := must(s.db.Load()).Outbox.Items
	if len(letters) != 20_000 || letters[0].Deleted != "1" || letters[len(letters)-1].Event == nil {
		t.Errorf("got %d letters, from %+v to %+v", len(letters), letters[0], letters[len(letters)-1])
	}
}

func TestRepeatsAndTombstonesAreCapped(t *testing.T) {
	full := store.Batch{Revisions: map[store.Target]store.Revision{}}
	for n := range int64(100_001) {
		full.Revisions[store.ScheduleOf(devices.ID(fmt.Sprint(n)))] = store.Revision{Number: &n, Deleted: uint32(n) + 1}
		full.Applied.Add.Items = append(full.Applied.Add.Items, store.Applied{Digest: store.Digest{byte(n), byte(n >> 8), byte(n >> 16)}, At: monday.Unix()})
	}
	s := startedOn(t, &full)
	s.settle()
	stored := must(s.db.Load())
	_, keptNewest := stored.Revisions[store.ScheduleOf("100000")]
	if len(stored.Revisions) != 90_000 || !keptNewest || len(stored.Applied.Items) != 100_000 || stored.Applied.First != 1 {
		t.Errorf("got %d revisions (newest kept: %v), and %d requests from %d", len(stored.Revisions), keptNewest, len(stored.Applied.Items), stored.Applied.First)
	}
}

func TestSyncAnswersInSmallPages(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, dir string, clock *bubbleClock) {
		r := run(dir, clock)
		defer r.stop()
		var request api.Request
		for n := range 600 {
			request.Changes = append(request.Changes, api.SetSchedule{Device: longID(n), Revision: new(int64(1<<62 + n))})
		}
		<-r.Submit(request)
		var all []api.StoredRevision
		for page := range r.Pages(<-r.Submit(api.Request{Verb: api.VerbSync})) {
			if size := len(must(json.Marshal(page))); size > maxPublished || page.Pages != 3 {
				t.Errorf("page %d of %d has %d bytes", page.Page.Page, page.Pages, size)
			}
			all = append(all, page.Revisions...)
		}
		if want := (api.StoredRevision{Verb: "schedule", Device: string(longID(599)), Revision: 1<<62 + 599}); len(all) != 600 || all[599] != want {
			t.Errorf("got %d revisions, ending in %+v", len(all), all[len(all)-1])
		}
	})
}
