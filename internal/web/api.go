package web

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/console"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// codeUnauthorized is for a caller that a guard turns away.
const codeUnauthorized api.Code = "unauthorized"

var statusOf = map[api.Code]int{
	api.CodeInvalid:     http.StatusBadRequest,
	api.CodeNotFound:    http.StatusNotFound,
	api.CodeStale:       http.StatusConflict,
	api.CodeConflict:    http.StatusConflict,
	api.CodeExpired:     http.StatusConflict,
	api.CodeLocked:      http.StatusConflict,
	api.CodeTooLarge:    http.StatusRequestEntityTooLarge,
	api.CodeUnavailable: http.StatusServiceUnavailable,
}

// health answers only if the gateway's state can be reached.
func (s site) health(w http.ResponseWriter, _ *http.Request) {
	s.gateway.Now()
	if s.ailment != nil && s.ailment() != nil {
		// Anyone may ask, so the cause stays in the alert.
		http.Error(w, "the embedded broker is not working", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func (s site) status(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, s.gateway.Status())
}

func (s site) devices(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, s.gateway.Statuses())
}

func (s site) device(w http.ResponseWriter, r *http.Request) {
	id := devices.ID(r.PathValue("id"))
	if status, exists := s.gateway.DeviceStatus(id); exists {
		writeJSON(w, http.StatusOK, status)
	} else {
		fail(w, http.StatusNotFound, api.Refuse(api.CodeNotFound, "device", words.Say("device.missing", fmt.Sprintf("%.64s", id))).In(s.languageOf(r)))
	}
}

func (s site) request(w http.ResponseWriter, r *http.Request) {
	if payload, ok := s.readBody(w, r); ok {
		s.submit(w, r, api.Verb(r.PathValue("verb")), payload)
	}
}

// readBody stops just past the size limit, which is enough for the request to be refused.
func (s site) readBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	body, err := io.ReadAll(io.LimitReader(r.Body, protocol.MaxBytes+1))
	if err != nil {
		fail(w, http.StatusBadRequest, api.Refuse(api.CodeInvalid, "", words.Say("http.broke_off")).In(s.languageOf(r)))
	}
	return body, err == nil
}

// submit takes the same path as a request over MQTT.
func (s site) submit(w http.ResponseWriter, r *http.Request, verb api.Verb, payload []byte) {
	request, refusal := protocol.Parse(verb, payload)
	reply := request.Refuse(refusal)
	request.Source = s.sourceOf(r)
	if r.Context().Err() != nil {
		// Whoever gave up waiting takes the request to have failed.
		fail(w, http.StatusServiceUnavailable, api.Errorf(api.CodeUnavailable, "", "nothing was stored: the caller closed the connection"))
		return
	}
	if refusal == nil {
		reply = <-s.gateway.Submit(request)
	}
	reply = reply.In(s.languageOf(r))
	if !reply.OK {
		writeJSON(w, statusOf[reply.Error.Code], reply)
		return
	}
	writeJSON(w, http.StatusOK, s.gateway.Whole(reply))
}

func (s site) sourceOf(r *http.Request) store.Source {
	if s.sessions.hasBearer(r) {
		return api.SourceAPI
	}
	return api.SourceConsole
}

// languageOf is the page's language, and English for programs.
func (s site) languageOf(r *http.Request) words.Language {
	if s.sessions.hasBearer(r) {
		return words.English
	}
	return console.LanguageOf(r)
}

func refuse(w http.ResponseWriter, status int, message string) {
	fail(w, status, &api.Error{Code: codeUnauthorized, Message: message})
}

// fail answers in the form of a refused request.
func fail(w http.ResponseWriter, status int, cause *api.Error) {
	writeJSON(w, status, struct {
		OK    bool       `json:"ok"`
		Error *api.Error `json:"error"`
	}{Error: cause})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the caller has gone
}
