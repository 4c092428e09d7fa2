package service

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/bom"
)

// usertimer takes a schedule's short form as URL parameters, a form, or JSON.
func (s *Service) usertimer(c Call) (any, *api.Error) {
	if c.Method == http.MethodHead { // which a GET route also gets, and which must change nothing
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", "GET, POST")
			w.WriteHeader(http.StatusMethodNotAllowed)
		}), nil
	}
	body, refusal := c.payload()
	if refusal != nil {
		return nil, refusal
	}
	if bytes.HasPrefix(bytes.TrimSpace(bom.Decode(body)), []byte("{")) && c.URL.RawQuery == "" {
		return s.await(c, api.VerbSchedule, body, "")
	}
	parameters, err := url.ParseQuery(c.URL.RawQuery + "&" + strings.TrimSpace(string(body)))
	if err != nil {
		return nil, api.Refusal(api.CodeInvalid, "", "service.bad_parameters", fmt.Sprintf("%.100v", err))
	}
	return s.await(c, api.VerbSchedule, asPayload(parameters), "")
}

// asPayload keeps unknown and repeated parameters, so that the parser refuses them by name.
func asPayload(parameters url.Values) []byte {
	var members [][]byte
	for key, texts := range parameters {
		for _, text := range texts {
			members = append(members, fmt.Appendf(nil, "%s:%s", encode(key), asValue(key, text)))
		}
	}
	return []byte("{" + string(bytes.Join(members, []byte(","))) + "}")
}

func asValue(key, text string) json.RawMessage {
	switch key = strings.ToLower(key); {
	case (key == "revision" || key == "enabled" || key == "ready") && json.Valid([]byte(text)):
		return json.RawMessage(text)
	case key == "calendars":
		return encode(strings.Fields(strings.ReplaceAll(text, ",", " ")))
	}
	return encode(text)
}
