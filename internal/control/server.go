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
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/httpserve"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/store"
)

// Status is the gateway and some or all of its devices.
type Status struct {
	Gateway api.Status         `json:"gateway"`
	Devices []api.DeviceStatus `json:"devices"`
}

// Schedule is a stored schedule, as a request that applies only while its target stays as it was read.
type Schedule struct {
	protocol.Schedule
	IfMatch api.ETag `json:"if_match"`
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
func answerJSON(answer func(server, *http.Request) (any, *api.Error)) route {
	return func(s server, w http.ResponseWriter, r *http.Request) {
		if value, refusal := answer(s, r); refusal != nil {
			refuse(w, refusal)
		} else {
			writeJSON(w, http.StatusOK, value)
		}
	}
}

func refuse(w http.ResponseWriter, refusal *api.Error) {
	writeJSON(w, http.StatusBadRequest, refusal)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the caller has gone
}

func (s server) trustClock(*http.Request) (any, *api.Error) {
	if err := s.gateway.TrustClock(); err != nil {
		return nil, api.Errorf(api.CodeUnavailable, "", "%v", err)
	}
	return struct{}{}, nil
}

func (s server) request(r *http.Request) (any, *api.Error) {
	payload, err := io.ReadAll(io.LimitReader(r.Body, protocol.MaxBytes+1))
	if err != nil {
		return nil, api.Errorf(api.CodeInvalid, "", "reading the request: %v", err)
	}
	request, refusal := protocol.Parse(api.Verb(r.URL.Query().Get("verb")), payload)
	if refusal != nil {
		return request.Refuse(refusal), nil
	}
	request.Source = api.SourceCommandLine
	if etag := api.ETag(r.URL.Query().Get("if_match")); etag != "" {
		for i, change := range request.Changes {
			switch conditional := change.(type) {
			case api.IfMatch:
				change = conditional.Change
			case api.IfAbsent:
				return request.Refuse(api.Errorf(api.CodeInvalid, "if_absent", "cannot be given with --if-match")), nil
			}
			request.Changes[i] = api.IfMatch{ETag: etag, Change: change}
		}
	}
	return <-s.gateway.Submit(request), nil
}

func (s server) notOff(r *http.Request) (any, *api.Error) {
	group := devices.GroupName(r.URL.Query().Get("group"))
	var members []devices.ID
	for _, g := range s.gateway.Summaries() {
		if g.Group == group && (g.Wanted != devices.Off || !g.Confirmed) {
			members = append(members, g.Device)
		}
	}
	slices.Sort(members)
	return members, nil
}

func (s server) status(r *http.Request) (any, *api.Error) {
	status := Status{Gateway: s.gateway.Status()}
	if !r.URL.Query().Has("device") {
		status.Devices = s.gateway.Statuses()
		return status, nil
	}
	device, refusal := lookUp(r, s.gateway.DeviceStatus)
	status.Devices = append(status.Devices, device)
	return status, refusal
}

func (s server) schedule(r *http.Request) (any, *api.Error) {
	name := devices.GroupName(r.URL.Query().Get("group"))
	var etag api.ETag // of the target that was asked for
	if !r.URL.Query().Has("group") {
		record, refusal := lookUp(r, s.gateway.Device)
		switch {
		case refusal != nil:
			return nil, refusal
		case record.Schedule != nil:
			return Schedule{protocol.FormatSchedule(api.SetSchedule{Device: record.ID, Revision: record.Revision, Schedule: *record.Schedule}), record.Why.Status.ETag}, nil
		case record.Group == "":
			return nil, api.Errorf(api.CodeNotFound, "", "device %q has no schedule; give it one with `tapwheel set`", record.ID)
		}
		name, etag = record.Group, record.Why.Status.ETag
	}
	group, _ := s.gateway.Group(name)
	if group.Schedule == nil {
		return nil, api.Errorf(api.CodeNotFound, "", "group %.64q has no schedule; give it one with `tapwheel set`", name)
	}
	return Schedule{protocol.FormatSchedule(api.SetSchedule{Group: name, Revision: group.Revision, Schedule: *group.Schedule}), cmp.Or(etag, group.ETag)}, nil
}

// lookUp reads something about the device that r names. Ids travel in the
// query, because "." and ".." are ids but cannot be parts of a path.
func lookUp[T any](r *http.Request, read func(devices.ID) (T, bool)) (found T, refusal *api.Error) {
	id := devices.ID(r.URL.Query().Get("device"))
	found, exists := read(id)
	if !exists {
		refusal = api.Errorf(api.CodeNotFound, "", "there is no device %.64q; `tapwheel status` lists them", id)
	}
	return found, refusal
}
