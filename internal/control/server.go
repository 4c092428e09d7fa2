package control

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/httpserve"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/store"
)

// Status is the gateway and some or all of its devices.
type Status struct {
	Gateway gateway.Status         `json:"gateway"`
	Devices []gateway.DeviceStatus `json:"devices"`
}

// Schedule is a stored schedule, as a request that applies only while its target stays as it was read.
type Schedule struct {
	protocol.Schedule
	IfMatch gateway.ETag `json:"if_match"`
}

// routes holds every route. A file adds its own from its init function.
var routes = map[string]route{
	"POST /request":     answerJSON(server.request),
	"GET /status":       answerJSON(server.status),
	"GET /not-off":      answerJSON(server.notOff),
	"GET /schedule":     answerJSON(server.schedule),
	"POST /clock/trust": answerJSON(server.trustClock),
}

type route func(server, http.ResponseWriter, *http.Request)

// server is what routes work on.
type server struct {
	gateway *gateway.Gateway
	store   *store.Store
	reload  func() error
}

// Serve answers on listener until ctx ends, lets the calls in progress finish,
// and closes it.
func Serve(ctx context.Context, listener net.Listener, g *gateway.Gateway, db *store.Store, reload func() error) error {
	mux := http.NewServeMux()
	for pattern, serve := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { serve(server{g, db, reload}, w, r) })
	}
	return httpserve.Until(ctx, &http.Server{Handler: mux, ReadTimeout: time.Minute}, listener)
}

// answerJSON makes a route that answers with a value, or refuses.
func answerJSON(answer func(server, *http.Request) (any, *gateway.Error)) route {
	return func(s server, w http.ResponseWriter, r *http.Request) {
		if value, refusal := answer(s, r); refusal != nil {
			refuse(w, refusal)
		} else {
			writeJSON(w, http.StatusOK, value)
		}
	}
}

func refuse(w http.ResponseWriter, refusal *gateway.Error) {
	writeJSON(w, http.StatusBadRequest, refusal)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the caller has gone
}

func (s server) trustClock(*http.Request) (any, *gateway.Error) {
	if err := s.gateway.TrustClock(); err != nil {
		return nil, gateway.Errorf(gateway.CodeUnavailable, "", "%v", err)
	}
	return struct{}{}, nil
}

func (s server) request(r *http.Request) (any, *gateway.Error) {
	payload, err := io.ReadAll(io.LimitReader(r.Body, protocol.MaxBytes+1))
	if err != nil {
		return nil, gateway.Errorf(gateway.CodeInvalid, "", "reading the request: %v", err)
	}
	request, refusal := protocol.Parse(gateway.Verb(r.URL.Query().Get("verb")), payload)
	if refusal != nil {
		return request.Refuse(refusal), nil
	}
	request.Source = gateway.SourceCommandLine
	if etag := gateway.ETag(r.URL.Query().Get("if_match")); etag != "" {
		for i, change := range request.Changes {
			switch conditional := change.(type) {
			case gateway.IfMatch:
				change = conditional.Change
			case gateway.IfAbsent:
				return request.Refuse(gateway.Errorf(gateway.CodeInvalid, "if_absent", "cannot be given with --if-match")), nil
			}
			request.Changes[i] = gateway.IfMatch{ETag: etag, Change: change}
		}
	}
	return <-s.gateway.Submit(request), nil
}

func (s server) notOff(r *http.Request) (any, *gateway.Error) {
	group := devices.GroupName(r.URL.Query().Get("group"))
	var members []devices.ID
	for _, g := range s.gateway.Glances() {
		if g.Group == group && (g.Wanted != devices.Off || !g.Confirmed) {
			members = append(members, g.Device)
		}
	}
	slices.Sort(members)
	return members, nil
}

func (s server) status(r *http.Request) (any, *gateway.Error) {
	status := Status{Gateway: s.gateway.Status()}
	if !r.URL.Query().Has("device") {
		status.Devices = s.gateway.Statuses()
		return status, nil
	}
	device, refusal := lookUp(s, r, (*gateway.Core).DeviceStatus)
	status.Devices = append(status.Devices, device)
	return status, refusal
}

func (s server) schedule(r *http.Request) (any, *gateway.Error) {
	name := devices.GroupName(r.URL.Query().Get("group"))
	var etag gateway.ETag // of the target that was asked for
	if !r.URL.Query().Has("group") {
		record, refusal := lookUp(s, r, (*gateway.Core).Record)
		switch {
		case refusal != nil:
			return nil, refusal
		case record.Schedule != nil:
			return Schedule{protocol.FormatSchedule(gateway.SetSchedule{Device: record.ID, Revision: record.Revision, Schedule: *record.Schedule}), record.ETag}, nil
		case record.Group == "":
			return nil, gateway.Errorf(gateway.CodeNotFound, "", "device %q has no schedule; give it one with `tapwheel set`", record.ID)
		}
		name, etag = record.Group, record.ETag
	}
	var change gateway.SetSchedule
	var exists bool
	s.gateway.View(func(c *gateway.Core) {
		change, exists = c.GroupSchedule(name)
		etag = cmp.Or(etag, c.GroupETag(name))
	})
	if !exists {
		return nil, gateway.Errorf(gateway.CodeNotFound, "", "group %.64q has no schedule; give it one with `tapwheel set`", name)
	}
	return Schedule{protocol.FormatSchedule(change), etag}, nil
}

// lookUp reads something about the device that r names. Ids travel in the
// query, because "." and ".." are ids but cannot be parts of a path.
func lookUp[T any](s server, r *http.Request, read func(*gateway.Core, devices.ID) (T, bool)) (found T, refusal *gateway.Error) {
	id := devices.ID(r.URL.Query().Get("device"))
	var exists bool
	s.gateway.View(func(c *gateway.Core) { found, exists = read(c, id) })
	if !exists {
		refusal = gateway.Errorf(gateway.CodeNotFound, "", "there is no device %.64q; `tapwheel status` lists them", id)
	}
	return found, refusal
}
