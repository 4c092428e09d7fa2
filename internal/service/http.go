package service

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// Route is one read or write.
type Route struct {
	Pattern string // as http.ServeMux takes it
	Need    api.Permission
	// Only, if set, is the one way in that may use it.
	Only store.Source
	// Answer gives a refusal, a value to be sent as JSON, or an http.Handler that sends itself.
	// Handler puts a refusal or an api.Reply into the caller's language, and Answer anything else.
	Answer func(Call) (any, *api.Error)
}

// Call is a request to a route, and who makes it.
type Call struct {
	*http.Request
	Actor api.Actor
}

// Query gives a parameter. Ids travel in the query, because "." and ".." are ids but cannot be parts of a path.
func (c Call) Query(key string) string { return c.URL.Query().Get(key) }

// Upload reads the body, up to a limit in whole MiB.
func (c Call) Upload(limit int64) ([]byte, *api.Error) {
	content, err := io.ReadAll(http.MaxBytesReader(nil, c.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, api.Refusal(api.CodeTooLarge, "file", "upload.large", limit>>20)
	}
	if err != nil {
		return nil, api.Refusal(api.CodeInvalid, "file", "upload.broken", err)
	}
	return content, nil
}

// Handler serves the route to those who are allowed it, in their language.
func (r Route) Handler(actorOf func(*http.Request) api.Actor) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		actor := actorOf(request)
		value, refusal := r.answer(Call{request, actor})
		if refusal != nil {
			Fail(w, refusal.Code.HTTPStatus(), refusal.In(actor.Language))
			return
		}
		if handler, sendsItself := value.(http.Handler); sendsItself {
			handler.ServeHTTP(w, request)
			return
		}
		status := http.StatusOK
		if reply, isReply := value.(api.Reply); isReply {
			if value = reply.In(actor.Language); !reply.OK {
				status = reply.Error.Code.HTTPStatus()
			}
		}
		writeJSON(w, status, value)
	})
}

func (r Route) answer(c Call) (any, *api.Error) {
	if r.Only != "" && r.Only != c.Actor.Source {
		return nil, api.Refusal(api.CodeForbidden, "", "service.forbidden")
	}
	if refusal := c.Actor.Lacks(r.Need); refusal != nil {
		return nil, refusal
	}
	return r.Answer(c)
}

// EachIn gives a copy of warnings or alerts, never nil, in a language.
func EachIn[T interface{ In(words.Language) T }](language words.Language, all []T) []T {
	translated := make([]T, len(all))
	for i, one := range all {
		translated[i] = one.In(language)
	}
	return translated
}

// Failure is the body of every refusal. A refused request's reply has these keys too.
type Failure struct {
	OK    bool       `json:"ok"`
	Error *api.Error `json:"error"`
}

// Fail sends a refusal.
func Fail(w http.ResponseWriter, status int, cause *api.Error) {
	writeJSON(w, status, Failure{Error: cause})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the caller has gone
}

func offer(w http.ResponseWriter, name, contentType string, size int64) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
}
