// Package service is every read and write of a gateway, once, with its
// permission and its not-found rule. The socket, TCP and MQTT only say who calls.
package service

import (
	"cmp"
	"io"
	"net/http"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/discovery"
	"github.com/tapwheel/tapwheel/internal/people"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// Service is what the routes work on.
type Service struct {
	Gateway *gateway.Gateway
	Store   *store.Store
	People  *people.Registry
	Finder  *discovery.Finder
	// Reload reads the configuration again.
	Reload func() error

	reading reading
}

// SubmitDelivered takes a request from a broker, and gives the one reply when it is decided.
func (s *Service) SubmitDelivered(delivery api.Delivery, verb api.Verb, payload []byte) <-chan api.Reply {
	return s.submit(api.Admin(api.SourceMQTT), verb, payload, "", delivery)
}

// submit takes a verb's JSON. Requests apply in the order of the calls.
// ifMatch, unless empty, is the etag that each target must have.
func (s *Service) submit(actor api.Actor, verb api.Verb, payload []byte, ifMatch api.ETag, delivery api.Delivery) <-chan api.Reply {
	parse := protocol.Parse
	if actor.Source == api.SourceMQTT {
		parse = protocol.ParseQueued
	}
	request, refusal := parse(verb, payload)
	refusal = cmp.Or(actor.Lacks(cmp.Or(verbs[verb], api.Administer)), refusal, s.confine(actor, request.Changes), demand(ifMatch, request.Changes))
	if request.Delivery = delivery; refusal == nil {
		return s.Gateway.Submit(request.By(actor))
	}
	reply := make(chan api.Reply, 1)
	reply <- request.Refuse(refusal)
	return reply
}

// demand puts an etag, unless it is empty, in place of those that the changes ask for.
func demand(etag api.ETag, changes []api.Change) *api.Error {
	if etag == "" {
		return nil
	}
	for i, change := range changes {
		plain, wanted, asks := api.Condition(change)
		if asks && wanted == "" {
			return api.Refusal(api.CodeInvalid, "if_absent", "service.two_conditions")
		}
		changes[i] = api.IfMatch{ETag: etag, Change: plain}
	}
	return nil
}

func (s *Service) request(c Call) (any, *api.Error) {
	payload, refusal := c.payload()
	if refusal != nil {
		return nil, refusal
	}
	verb := api.Verb(c.PathValue("verb"))
	if protocol.IsRead(verb) {
		return s.Read(c.Context(), c.Actor, protocol.ParseQuery(verb, payload)), nil
	}
	return s.await(c, verb, payload, api.ETag(c.Query("if_match")))
}

// payload stops just past the size limit, which is enough for the parser to refuse it.
func (c Call) payload() ([]byte, *api.Error) {
	body, err := io.ReadAll(io.LimitReader(c.Body, protocol.MaxBytes+1))
	if err != nil {
		return nil, api.Refusal(api.CodeInvalid, "", "http.broke_off")
	}
	return body, nil
}

func (s *Service) await(c Call, verb api.Verb, payload []byte, ifMatch api.ETag) (any, *api.Error) {
	if c.Context().Err() != nil {
		// Whoever gave up waiting takes the request to have failed.
		return nil, api.Refusal(api.CodeUnavailable, "", "service.caller_gone")
	}
	return s.Gateway.Whole(<-s.submit(c.Actor, verb, payload, ifMatch, api.Delivery{})), nil
}

// backupTime bounds a download, since the database's log grows while it lasts.
const backupTime = 2 * time.Minute

// backup gives the file's content. The caller writes it, because the gateway may write only its own folders.
func (s *Service) backup(c Call) (any, *api.Error) {
	s.Gateway.Flush()
	return stream(c.Actor.Language, func(w http.ResponseWriter) error {
		return s.Store.Backup(func(size int64) io.Writer {
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(backupTime)) // fails only if the caller has gone
			offer(w, "tapwheel.db", "application/vnd.sqlite3", size)
			return w
		})
	}), nil
}

func (s *Service) reload(Call) (any, *api.Error) { return nil, Invalid("", s.Reload()) }

func (s *Service) trustClock(Call) (any, *api.Error) { return nil, unavailable(s.Gateway.TrustClock()) }

// Today is the date in the gateway's zone.
func (s *Service) Today() schedule.Date {
	now := s.Gateway.Now()
	return schedule.DateOf(now, now.Location())
}

// Invalid blames a field for an error. It is nil if that is.
func Invalid(field string, err error) *api.Error {
	if err == nil {
		return nil
	}
	return api.Refuse(api.CodeInvalid, field, words.Of(err))
}

func unavailable(err error) *api.Error {
	if err == nil {
		return nil
	}
	return api.Refuse(api.CodeUnavailable, "", words.Of(err))
}
