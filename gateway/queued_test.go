package gateway_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
)

func init() {
	// mqtt VERB JSON: as request, but through a broker's queue
	steps["mqtt"] = func(s *site, a []string) {
		request, err := protocol.ParseQueued(api.Verb(a[0]), []byte(s.withETag(strings.Join(a[1:], " "))))
		if err != nil {
			s.t.Fatal(err)
		}
		request.Source = api.SourceMQTT
		s.core.Submit(request, s.noteRefusal)
	}
	// see device|group|calendar NAME: its etag stands for ETAG in later requests
	steps["see"] = func(s *site, a []string) {
		device, _ := s.core.DeviceStatus(devices.ID(a[1]))
		group, _ := s.core.Group(devices.GroupName(a[1]))
		s.seen = map[string]api.ETag{"device": device.ETag, "group": group.ETag}[a[0]]
		for _, calendar := range s.core.Calendars(schedule.CalendarName(a[1])) {
			s.seen = calendar.ETag
		}
	}
	// warnings VERB JSON: the codes of its reply's
	steps["warnings"] = func(s *site, a []string) {
		s.submit(api.Verb(a[0]), strings.Join(a[1:], " "), func(r api.Reply) {
			for s.noteRefusal(r); len(r.Warnings) > 0; r.Warnings = r.Warnings[1:] {
				s.note("warning: %s", r.Warnings[0].Code)
			}
		})
	}
	// repeat N VERB JSON: one request of N items, with each %d counting from 1
	steps["repeat"] = func(s *site, a []string) {
		items := make([]string, must(json.Number(a[0]).Int64()))
		for i := range items {
			items[i] = strings.ReplaceAll(a[2], "%d", fmt.Sprint(i+1))
		}
		s.request(api.Verb(a[1]), `{"items":[`+strings.Join(items, ",")+"]}")
	}
	// begin-write VERB JSON, and end-write: what comes between meets a commit that is under way
	steps["begin-write"] = func(s *site, a []string) {
		s.request(api.Verb(a[0]), a[1])
		must(0, s.db.Commit(s.core.BeginCommit()))
	}
	steps["end-write"] = func(s *site, _ []string) { s.core.EndCommit(nil) }
	// embedded, unset-zone: while the gateway is down
	steps["embedded"] = func(s *site, _ []string) { s.settings.Embedded = true }
	steps["unset-zone"] = func(s *site, _ []string) { s.settings.ZoneUnset = true }
}

func (s *site) withETag(payload string) string {
	return strings.ReplaceAll(payload, "ETAG", string(s.seen))
}
