package web

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/tapwheel/tapwheel/gateway/api"
)

// usertimer takes a schedule's short form as URL parameters, a form, or JSON.
func (s site) usertimer(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodHead { // which a GET route also gets, and which must change nothing
		w.Header().Set("Allow", "GET, POST")
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	body, ok := s.readBody(w, r)
	if !ok {
		return
	}
	if bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("{")) && r.URL.RawQuery == "" {
		s.submit(w, r, api.VerbSchedule, body)
		return
	}
	parameters, err := url.ParseQuery(r.URL.RawQuery + "&" + strings.TrimSpace(string(body)))
	if err != nil {
		fail(w, http.StatusBadRequest, api.Errorf(api.CodeInvalid, "", "the parameters cannot be read: %.100v", err))
		return
	}
	s.submit(w, r, api.VerbSchedule, asPayload(parameters))
}

// asPayload keeps unknown and repeated parameters, so that the parser refuses them by name.
func asPayload(parameters url.Values) []byte {
	var members [][]byte
	for key, texts := range parameters {
		for _, text := range texts {
			name, _ := json.Marshal(key) // strings always marshal
			members = append(members, append(append(name, ':'), asValue(key, text)...))
		}
	}
	return []byte("{" + string(bytes.Join(members, []byte(","))) + "}")
}

func asValue(key, text string) (value []byte) {
	switch key = strings.ToLower(key); {
	case (key == "revision" || key == "enabled") && json.Valid([]byte(text)):
		value = []byte(text)
	case key == "calendars":
		value, _ = json.Marshal(strings.Fields(strings.ReplaceAll(text, ",", " ")))
	default:
		value, _ = json.Marshal(text)
	}
	return value
}
