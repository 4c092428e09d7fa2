package gateway_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

func init() {
	// changes: those published since the last such step, numbered from the case's first
	steps["changes"] = func(s *site, _ []string) {
		for _, payload := range s.changes {
			var c struct {
				Seq                                         int64
				Verb, Source, Device, Group, Calendar, ETag string
			}
			var keys map[string]json.RawMessage
			must(0, json.Unmarshal(payload, &c))
			must(0, json.Unmarshal(payload, &keys))
			line := fmt.Sprintf("%d %s %s%s%s", c.Seq-time.Date(2026, 9, 7, 6, 0, 0, 0, s.settings.Zone).UnixMilli(), c.Verb, c.Device, c.Group, c.Calendar)
			for _, key := range []string{"site", "schedule", "dates", "lock", "fault", "overrides", "deleted"} {
				if keys[key] != nil {
					line += " +" + key
				}
			}
			s.note("%s", strings.Join(strings.Fields(line), " "))
		}
		s.changes = nil
	}
}

func TestLongRecordsComeInPartsUnderTheLimit(t *testing.T) {
	s := newSite(t)
	play(s, "cloud up")
	var days []string
	for n := range 1000 {
		days = append(days, fmt.Sprintf(`{"from":"%s","as":"off","label":"%d%s"}`, schedule.Date(21000+2*n), n, strings.Repeat("<", 190)))
	}
	s.request(api.VerbCalendar, `{"name":"long","days":[`+strings.Join(days, ",")+`]}`)
	s.settle()
	entries := 0
	for i, payload := range s.changes {
		var c struct {
			Part, Parts int
			Dates       struct{ Days []json.RawMessage }
		}
		must(0, json.Unmarshal(payload, &c))
		if entries += len(c.Dates.Days); len(payload) > 100_000 || c.Part != i+1 || c.Parts != len(s.changes) {
			t.Errorf("message %d is part %d of %d, with %d bytes", i, c.Part, c.Parts, len(payload))
		}
	}
	if entries != len(days) {
		t.Errorf("the parts have %d entries: %v", entries, s.log)
	}
}

func TestUsagePagesGiveEachRowOnce(t *testing.T) {
	s := newSite(t)
	play(s, "")
	first := must(schedule.ParseDate("2026-09-01"))
	var batch store.Batch
	for date := first; date < first+7; date++ {
		batch.Usage = append(batch.Usage, store.Usage{Date: date, Device: "a", On: time.Hour}, store.Usage{Date: date, Device: "gone", On: time.Hour})
	}
	must(0, s.db.Commit(&batch))
	s.request(api.VerbSchedule, scheduleJSON("device", []string{"a", "daily", "00:00-24:00"}))
	s.settle()
	s.runUntil(s.now.Wall.Add(6 * time.Minute))
	query, count, hours := store.UsageQuery{From: first + 1, To: first + 6, Rows: 5}, 0, 0.0
	for range 4 {
		for _, row := range must(s.gateway.UsageRows(query)) {
			query.After, count, hours = store.UsageKey{Date: row.Date, Device: row.Device}, count+1, hours+row.HoursOn
		}
	}
	if count != 12 || hours < 12.09 || hours > 12.11 {
		t.Errorf("got %d rows and %v hours, want 12 and 12.1", count, hours)
	}
}
