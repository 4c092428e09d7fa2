package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/discovery"
	"github.com/tapwheel/tapwheel/internal/people"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/store"
)

const (
	token         = "THE-TOKEN-OF-THIS-TEST"
	usertimerPath = "/server/client/device/usertimer"
	bearer        = "Authorization: Bearer " + token
	form          = "Content-Type: application/x-www-form-urlencoded"
)

var profiles = must(devices.LoadProfiles("tapwheel/site", nil))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// caller calls the routes of a real gateway, which has no broker.
type caller struct {
	*testing.T
	site
	http.Handler
}

func newCaller(t *testing.T) caller {
	db := must(store.Open(t.TempDir()))
	settings := gateway.Settings{
		ID: "site", Zone: time.UTC, Policy: devices.DefaultPolicy, Profiles: profiles, Log: slog.New(slog.DiscardHandler),
	}
	g := must(gateway.New(settings, db, clock.System()))
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { g.Run(ctx, func() {}) })
	t.Cleanup(func() {
		stop()
		running.Wait()
		must(0, db.Close())
	})
	s := newSite(&service.Service{Gateway: g, Finder: discovery.New(g), Store: db, People: people.Open(t.TempDir())}, token, nil)
	return caller{t, s, s.handler()}
}

// call takes "METHOD TARGET", and checks the answer's status and that its body has some words.
func (c caller) call(line, body string, status int, words string, headers ...string) *httptest.ResponseRecorder {
	c.Helper()
	method, target, _ := strings.Cut(line, " ")
	request, response := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	for _, header := range headers {
		key, value, _ := strings.Cut(header, ": ")
		request.Header.Set(key, value)
	}
	if c.ServeHTTP(response, request); response.Code != status || !strings.Contains(response.Body.String(), words) {
		c.Errorf("%s %q: got %d %.300s, want %d with %q", line, headers, response.Code, response.Body, status, words)
	}
	return response
}

func (c caller) signIn() (cookieHeader string) {
	cookie := c.call("POST /signin", "token="+token, 204, "", form).Result().Cookies()[0]
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || strings.Contains(cookie.Value, token) {
		c.Errorf("got the cookie %v", cookie)
	}
	return "Cookie: " + cookie.Name + "=" + cookie.Value
}

func TestEveryRouteButHealthMetricsAndSignInNeedsTheToken(t *testing.T) {
	c := newCaller(t)
	cookie := c.signIn()
	open := regexp.MustCompile(`^(GET /healthz|GET /metrics|(GET|POST) /signin/?|GET /signin/done)$`)
	for _, route := range c.routes() {
		if open.MatchString(route.pattern) {
			continue
		}
		line := strings.NewReplacer("{$}", "", "{id}", "a", "{verb}", "device").Replace(route.pattern)
		for _, header := range []string{"Accept: */*", "Authorization: Bearer ", bearer + "X", "Authorization: Basic " + token, cookie + "X"} {
			if line == "GET /" {
				c.call(line, "", 303, "/signin", header)
			} else {
				c.call(line+"?token="+token, `{"device":"a"}`, 401, "unauthorized", header)
			}
		}
	}
	c.call("GET /api/v1/devices", "", 200, "[]", cookie)
	c.call("GET /healthz", "", 200, "ok")
	page := c.call("GET /signin", "", 200, "<html").Header()
	if !strings.Contains(page.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
		t.Errorf("got the headers %v", page)
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	c := newCaller(t)
	cookie := c.signIn()
	for _, from := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: http://elsewhere.test"} {
		c.call("POST /api/v1/device", `{"device":"a"}`, 403, "", cookie, from)
		c.call("POST /signin", "token="+token, 403, "", form, from)
	}
	c.call("GET /api/v1/devices", "", 403, "", cookie, "Sec-Fetch-Site: same-site")
	c.call("GET "+usertimerPath+"?Mac=1&opentime=8:00&closetime=9:00&week=1111111", "", 401, "", cookie)
	c.call("GET /api/v1/devices", "", 200, "[]", cookie)
	c.call("POST /api/v1/device", `{"device":"a"}`, 200, `"created":1`, cookie, "Sec-Fetch-Site: same-origin")
}

func TestSignInIsLimitedAndSessionsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := site{sessions: newSessions(token, "session", people.Open(t.TempDir()))}
		mux := http.NewServeMux()
		mux.Handle("/signin", s.guard(route{access: anyone, handler: http.HandlerFunc(s.sessions.signIn)}))
		mux.Handle("/signout", s.guard(route{access: signedIn, handler: http.HandlerFunc(s.sessions.signOut)}))
		c := caller{t, s, mux}
		for range freeAttempts {
			c.call("POST /signin", "token=wrong", 401, "", form)
		}
		c.call("POST /signin", "token="+token, 429, "", form)
		time.Sleep(attemptEvery)
		first, second := c.signIn(), c.signIn()
		c.call("POST /signout", "", 204, "", first)
		c.call("POST /signout", "", 401, "", first)
		time.Sleep(people.SignInLife)
		c.call("POST /signout", "", 401, "", second)
	})
}

func TestAPI(t *testing.T) {
	c := newCaller(t)
	c.call("POST /api/v1/schedule", `{"request_id":"r1","device":"茶水间","revision":5,"windows":[]}`, 200, `{"request_id":"r1","verb":"schedule","ok":true,"changed":1`, bearer)
	c.call("POST /api/v1/schedule", `{"device":"茶水间","revision":3,"windows":[]}`, 409, `"stale"`, bearer)
	c.call("POST /api/v1/schedule", `{"device":"a","window":[]}`, 400, `"field":"window"`, bearer)
	c.call("POST /api/v1/schedule", strings.Repeat(" ", 2<<20), 413, `"too_large"`, bearer)
	c.call("POST /api/v1/reboot", `{}`, 400, "is not a verb", bearer)
	c.call("POST /api/v1/sync", `{}`, 200, `"revisions":[{"verb":"schedule","device":"茶水间","revision":5`, bearer)
	c.call("GET /api/v1/devices/%E8%8C%B6%E6%B0%B4%E9%97%B4", "", 200, `"wanted":"off"`, bearer)
	c.call("GET /api/v1/devices/a", "", 404, `"not_found"`, bearer)
	c.call("GET /api/v1/status", "", 200, `"devices":1`, bearer)
	if got := must(c.service.Gateway.History(store.HistoryQuery{Limit: 1}))[0]; got.Source != api.SourceAPI {
		t.Errorf("the history has %+v", got)
	}
	for line := range strings.Lines(c.call("GET /metrics", "", 200, `tapwheel_devices{wanted="off"} 1`).Body.String()) {
		if strings.Contains(line, "茶水间") || (line[0] != '#' && !strings.HasPrefix(line, "tapwheel_")) {
			t.Errorf("the metrics have %s", line)
		}
	}
}

func TestUsertimer(t *testing.T) {
	c := newCaller(t)
	const times = "opentime=08%3A00&closetime=20:30&week=0111110"
	c.call("GET "+usertimerPath+"?Mac=007&revision=2&calendars=&"+times, "", 200, `"device":"007"`, bearer)
	c.call("POST "+usertimerPath+"?eId=8", times, 200, `"device":"8"`, bearer, form)
	c.call("POST "+usertimerPath, `{"Mac":9,"week":"0111110","opentime":"8:00","closetime":"9:00"}`, 200, `"device":"9"`, bearer)
	c.call("GET "+usertimerPath+"?Mac=1&Mac=2&"+times, "", 400, "repeated", bearer)
	c.call("GET "+usertimerPath+`?Mac=1","enabled":false,"x":"&`+times, "", 400, `"field":"Mac"`, bearer)
	c.call("GET "+usertimerPath+"?Mac=1&colour=red&"+times, "", 400, `"field":"colour"`, bearer)
	c.call("HEAD "+usertimerPath+"?Mac=1&"+times, "", 405, "", bearer)
	stored := c.service.Gateway.Records().Devices
	if len(stored) != 3 || stored[0].Schedule.String() != "mon-fri 08:00-20:30; calendars []" {
		t.Errorf("got %+v", stored)
	}
}

func TestTokenIsMadeOnceAndKeptFromOthers(t *testing.T) {
	dir := t.TempDir()
	path, first := filepath.Join(dir, tokenFile), must(EnsureToken(dir))
	if again, other := must(EnsureToken(dir)), must(EnsureToken(t.TempDir())); again != first || other == first {
		t.Errorf("got %s, then %s, and elsewhere %s", first, again, other)
	}
	if mode := must(os.Stat(path)).Mode(); mode != 0o640 {
		t.Errorf("the file's mode is %v", mode)
	}
	must(0, os.WriteFile(path, []byte("\xff\xfe"+strings.Join(strings.Split(token+"\r\n", ""), "\x00")+"\x00"), 0))
	if saved, err := ReadToken(dir); saved != token {
		t.Errorf("a token saved as UTF-16 gave %q, %v", saved, err)
	}
	must(0, os.WriteFile(path, []byte("\n"), 0))
	if _, err := EnsureToken(dir); err == nil {
		t.Error("an empty token was taken")
	}
}

func TestHealthFollowsTheEmbeddedBrokerAndNotAlerts(t *testing.T) {
	c := newCaller(t)
	var failure error
	c.Handler = newSite(c.service, token, func() error { return failure }).handler()
	c.service.Gateway.Trouble(api.AlertLink, "cloud", errors.New("away"))
	c.call("GET /healthz", "", 200, "ok")
	failure = errors.New("no space in /run")
	if body := c.call("GET /healthz", "", 503, "embedded broker").Body.String(); strings.Contains(body, "/run") {
		t.Errorf("told a stranger %q", body)
	}
}

func TestRequestOfACallerWhoHasGoneIsNotApplied(t *testing.T) {
	c := newCaller(t)
	gone, leave := context.WithCancel(t.Context())
	leave()
	request := httptest.NewRequestWithContext(gone, "POST", "/api/v1/schedule", strings.NewReader(`{"device":"a","windows":[]}`))
	request.Header.Set("Authorization", "Bearer "+token)
	c.ServeHTTP(httptest.NewRecorder(), request)
	c.call("GET /api/v1/devices/a", "", 404, "", bearer)
}

func TestIfMatchGoesInTheJSON(t *testing.T) {
	c := newCaller(t)
	c.call("POST /api/v1/schedule", `{"device":"a","windows":[]}`, 200, "", bearer)
	etag := regexp.MustCompile(`"etag":("[^"]+")`).FindStringSubmatch(c.call("GET /api/v1/devices/a", "", 200, "etag", bearer).Body.String())[1]
	c.call("POST /api/v1/lock", `{"device":"a","locked":true,"if_match":`+etag+`}`, 200, "", bearer)
	c.call("POST /api/v1/lock", `{"device":"a","locked":false,"if_match":`+etag+`}`, 409, "conflict", bearer)
	c.call("POST /api/v1/lock", `{"device":"a","locked":false}`, 400, "if_match", bearer, "If-Match: "+etag)
	c.call("POST /api/v1/lock", `{"device":"a","locked":false}`, 200, "", bearer)
}

func TestWhatOnlyTheCommandLineMayDoIsNotOnTheNetwork(t *testing.T) {
	c := newCaller(t)
	for _, line := range []string{"POST /console/reload", "POST /console/trust-clock"} {
		c.call(line, "", 404, "", bearer)
	}
}

func TestAMissingDeviceIsNotFoundEverywhereAndInThePagesLanguage(t *testing.T) {
	c := newCaller(t)
	cookie := c.signIn()
	for _, path := range []string{"/api/v1/devices/a", "/console/device", "/console/history", "/console/usage", "/console/schedule", "/console/stored-schedule"} {
		c.call("GET "+path+"?device=a", "", 404, `{"ok":false,"error":{"code":"not_found","field":"device","message":"there is no`, bearer)
		c.call("GET "+path+"?device=a", "", 404, "设备", cookie, "Tapwheel-Language: zh")
	}
}
