package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"time"
)

// offlinePatience stretches the wait for a gateway that is said to be offline,
// so that its queue stays short. It is still asked: the status may be stale.
const offlinePatience = 6

// site brings one gateway to its schedules, one request at a time. It sends
// sync, pushes what differs, and starts again, until a sync shows no difference.
//
// Revisions keep its late requests from undoing newer ones, and a schedule ends
// no lock or off. An unlock or an override would need if_match.
type site struct {
	id     string
	wanted []schedule
	batch  int
	resend time.Duration

	online  *bool      // nil until a status is seen
	request *request   // unanswered; nil once the site has converged or failed
	behind  []schedule // to push after that request
	failure error
}

type request struct {
	ID    string            `json:"request_id"`
	Items []json.RawMessage `json:"items,omitempty"`

	verb   string
	sentAt time.Time
	pages  map[int][]stored
}

type reply struct {
	RequestID   string `json:"request_id"`
	OK          bool
	Error       struct{ Code, Field, Message string }
	Warnings    []struct{ Message string }
	Page, Pages int
	Revisions   []stored
}

// stored is one entry in the answer to sync.
type stored struct {
	target
	Verb              string
	Revision          int64
	Modified, Deleted bool
}

func newSite(id string, wanted []schedule, batch int, resend time.Duration) *site {
	s := &site{id: id, wanted: wanted, batch: batch, resend: resend}
	s.next()
	return s
}

// next prepares the next batch or, if there is none, a sync. Its id is new,
// because a gateway does nothing for a request that it has applied before.
func (s *site) next() {
	s.request = &request{ID: rand.Text(), verb: "sync", pages: map[int][]stored{}}
	n := min(s.batch, len(s.behind))
	for _, schedule := range s.behind[:n] {
		s.request.verb, s.request.Items = "schedule", append(s.request.Items, schedule.payload)
	}
	s.behind = s.behind[n:]
}

// due gives the request if it is time to send it, or to send it again. A
// repeat has the same id and bytes, so it is applied once at most.
func (s *site) due(now time.Time) *request {
	wait := s.resend
	if s.online != nil && !*s.online {
		wait *= offlinePatience
	}
	if s.request == nil || now.Sub(s.request.sentAt) < wait {
		return nil
	}
	s.request.sentAt = now
	return s.request
}

// onStatus starts afresh when the gateway comes online, as it may have been
// restored or edited meanwhile.
func (s *site) onStatus(online bool) {
	if online && (s.online == nil || !*s.online) {
		s.behind, s.failure = nil, nil
		s.next()
	}
	s.online = &online
}

func (s *site) onReply(r reply) {
	switch {
	case s.request == nil || r.RequestID != s.request.ID: // a repeat, or another sender's
	case r.Error.Code == "unavailable": // it will be sent again
	case !r.OK:
		s.finish(fmt.Errorf("refused as %q at %q: %q", r.Error.Code, r.Error.Field, r.Error.Message))
	case s.request.verb == "schedule":
		for _, warning := range r.Warnings {
			log.Printf("%s: warning: %q", s.id, warning.Message)
		}
		s.next()
	default:
		if s.request.pages[r.Page] = r.Revisions; len(s.request.pages) >= r.Pages {
			s.reconcile(s.request.pages)
		}
	}
}

func (s *site) reconcile(pages map[int][]stored) {
	has := map[target]stored{}
	for _, page := range pages {
		for _, entry := range page {
			if entry.Verb == "schedule" {
				has[entry.target] = entry
			}
		}
	}
	var ahead error // does not hold the other schedules back
	for _, want := range s.wanted {
		switch got, ok := has[want.target]; {
		case ok && got.Revision > *want.Revision:
			ahead = fmt.Errorf("%s has revision %d, which is newer than the wanted %d", want.target, got.Revision, *want.Revision)
		case !ok, got.Revision < *want.Revision, got.Modified, got.Deleted:
			s.behind = append(s.behind, want)
		}
	}
	if len(s.behind) == 0 {
		s.finish(ahead)
		return
	}
	log.Printf("%s: %d to push", s.id, len(s.behind))
	s.next()
}

func (s *site) finish(failure error) {
	s.request, s.behind, s.failure = nil, nil, failure
	if failure != nil {
		log.Printf("%s: %v", s.id, failure)
	} else {
		log.Printf("%s: converged", s.id)
	}
}
