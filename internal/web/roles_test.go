package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/console"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/service"
)

// invite takes the keys of a person's JSON, and gives a bearer's header and a browser's.
func (c caller) invite(person string) (bearerHeader, cookieHeader string) {
	c.Helper()
	var invited service.Invited
	for _, how := range []string{`"token":true`, `"url":"https://box:8470/"`} {
		must(0, json.Unmarshal(c.call("POST /console/people", "{"+person+","+how+"}", 200, "", bearer).Body.Bytes(), &invited))
	}
	code := strings.TrimPrefix(invited.Link, "https://box:8470/signin#code=")
	c.call("GET /signin?token="+code, "", 200, "<html") // as a preview might
	cookie := c.call("POST /signin", "token="+code, 204, "", form).Result().Cookies()[0]
	return "Authorization: Bearer " + invited.Token, "Cookie: " + cookie.Name + "=" + cookie.Value
}

func (c caller) answer(line, header string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	request, response := httptest.NewRequest(method, target, strings.NewReader("{}")), httptest.NewRecorder()
	key, value, _ := strings.Cut(header, ": ")
	request.Header.Set(key, value)
	c.ServeHTTP(response, request)
	return response
}

// leastRole is written apart from the routes' own needs: a new route that is
// not a plain read must be an admin's, until it is named here.
func leastRole(line string) string {
	switch line {
	case "POST /api/v1/sync", "POST /console/preview", "POST /console/deleting": // these change nothing
		return "viewer"
	case "POST /api/v1/get", "POST /api/v1/why", "POST /api/v1/history", "POST /api/v1/usage":
		return "viewer"
	case "POST /api/v1/override", "POST /api/v1/lock":
		return "operator"
	case "GET /console/people", "GET /console/backup", "GET " + usertimerPath:
		return "admin"
	}
	if strings.HasPrefix(line, "GET ") {
		return "viewer"
	}
	return "admin"
}

func TestEveryRouteAndVerbWithEveryRole(t *testing.T) {
	c := newCaller(t)
	roles := []string{"viewer", "operator", "admin"}
	for rank, role := range roles {
		byToken, byCookie := c.invite(fmt.Sprintf(`"name":%[1]q,"role":%[1]q`, role))
		for _, route := range slices.Concat(c.service.Routes(), console.Routes(c.service)) {
			lines := []string{strings.NewReplacer("{$}", "", "{id}", "a").Replace(route.Pattern)}
			if path, takesVerb := strings.CutSuffix(route.Pattern, "{verb}"); takesVerb {
				lines = []string{path + "unheard-of"}
				for _, verb := range append(protocol.Verbs(), protocol.Reads()...) {
					lines = append(lines, path+string(verb))
				}
			}
			for _, line := range lines {
				for source, header := range map[string]string{"api": byToken, "console": byCookie} {
					got := c.answer(line, header)
					forbidden := got.Code == http.StatusForbidden && strings.Contains(got.Body.String(), `"code":"forbidden"`)
					right := got.Code != http.StatusUnauthorized && forbidden == (rank < slices.Index(roles, leastRole(line)))
					if route.Only != "" && string(route.Only) != source {
						right = slices.Contains([]int{401, 404, 405}, got.Code)
					}
					if !right {
						t.Errorf("%s by the %s of a %s: got %d %.200s", line, source, role, got.Code, got.Body)
					}
				}
			}
		}
	}
}

func TestAConfinedOperatorSwitchesOnlyTheirGroups(t *testing.T) {
	c := newCaller(t)
	c.call("POST /api/v1/device", `{"items":[{"device":"in","group":"east"},{"device":"out","group":"west"},{"device":"loose"}]}`, 200, "", bearer)
	byToken, byCookie := c.invite(`"name":"Wang","role":"operator","groups":["east","north"]`)
	for _, wang := range []string{byToken, byCookie} {
		for _, target := range []string{`"device":"out"`, `"device":"loose"`, `"group":"west"`, `"device":"out","if_match":"x"`} {
			c.call("POST /api/v1/override", `{`+target+`,"state":"on"}`, 403, "only the devices in east, north", wang)
		}
		c.call("POST /api/v1/lock", `{"items":[{"device":"in","locked":true},{"device":"out","locked":true}]}`, 403, "forbidden", wang)
		c.call("POST /api/v1/device", `{"device":"out","group":"east"}`, 403, "forbidden", wang)
		c.call("POST /api/v1/override", `{"group":"east","state":"on"}`, 200, `"changed":1`, wang)
		c.call("GET /api/v1/devices/in", "", 200, `"reason":"override"`, wang)
		c.call("GET /api/v1/devices/out", "", 200, `"wanted":null`, wang)
		c.call("POST /api/v1/sync", `{}`, 200, "", wang)
	}
	c.call("POST /api/v1/device", `{"device":"in","group":"west"}`, 200, "", bearer)
	c.call("POST /api/v1/lock", `{"device":"in","locked":true}`, 403, "forbidden", byToken)
	c.call("POST /console/people/remove?name=wang", "", 200, "", bearer)
	c.call("GET /console/me", "", 401, "", byToken)
	c.call("GET /console/me", "", 401, "", byCookie)
}
