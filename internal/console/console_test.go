package console

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/bars"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/discovery"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// stoppedClock reads 12:00 in Berlin on Friday 27 March 2026, two days before the clocks go forward.
type stoppedClock struct{}

func (stoppedClock) Now() clock.Now {
	return clock.Now{Wall: time.Date(2026, 3, 27, 11, 0, 0, 0, time.UTC)}
}
func (stoppedClock) NewTimer(ring func()) clock.Timer { return time.AfterFunc(0, ring) }
func (stoppedClock) Machine() clock.Machine           { return clock.Machine{HasRTC: true} }
func (stoppedClock) Synchronised() bool               { return true }

type fixture struct {
	testing.TB
	gateway *gateway.Gateway
	mux     *http.ServeMux
}

func start(t testing.TB) fixture {
	dir := t.TempDir()
	path := filepath.Join(dir, "config.toml")
	if err := os.WriteFile(path, []byte("id = \"site\"\ntimezone = \"Europe/Berlin\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := must(config.Load(path))
	settings := gateway.Settings{ID: c.ID, Zone: c.Zone, Policy: c.Policy, Profiles: c.Profiles, Log: slog.New(slog.DiscardHandler)}
	db := must(store.Open(dir))
	f := fixture{t, must(gateway.New(settings, db, stoppedClock{})), http.NewServeMux()}
	served := &service.Service{Gateway: f.gateway, Finder: discovery.New(f.gateway)}
	for _, r := range append(served.Routes(), Routes(served)...) {
		f.mux.Handle(r.Pattern, r.Handler(func(r *http.Request) api.Actor {
			return api.Actor{Source: api.SourceConsole, Language: LanguageOf(r), May: api.Administer}
		}))
	}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { f.gateway.Run(ctx, func() {}) })
	t.Cleanup(func() {
		stop()
		running.Wait()
		db.Close()
	})
	return f
}

func (f fixture) apply(verb api.Verb, payload string) {
	f.Helper()
	request, refusal := protocol.Parse(verb, []byte(payload))
	if refusal == nil {
		refusal = (<-f.gateway.Submit(request)).Error
	}
	if refusal != nil {
		f.Fatal(refusal)
	}
}

// call posts a body if there is one.
func call[T any](f fixture, path, body string) (answer T) {
	f.Helper()
	request, response := httptest.NewRequest(http.MethodGet, "/console/"+path, strings.NewReader(body)), httptest.NewRecorder()
	if body != "" {
		request.Method = http.MethodPost
	}
	f.mux.ServeHTTP(response, request)
	if err := json.Unmarshal(response.Body.Bytes(), &answer); err != nil {
		f.Fatalf("%s: %v in %s", path, err, response.Body)
	}
	return answer
}

func expect(t testing.TB, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func describe(week []bars.Day) (lines []string) {
	for _, d := range week {
		line := d.Date.Weekday().String()[:3]
		for _, on := range d.On {
			line += fmt.Sprintf(" %s-%s", schedule.TimeOfDay(on.From), schedule.TimeOfDay(on.To))
		}
		for _, h := range d.Held {
			line += fmt.Sprintf(" [%s %s-%s]", h.State, schedule.TimeOfDay(h.From), schedule.TimeOfDay(h.To))
		}
		if d.Entry != nil {
			line += " " + d.Entry.Label
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAWeekShowsNightsHolidaysClockChangesAndOverrides(t *testing.T) {
	f := start(t)
	f.apply("calendar", `{"name":"school","days":[{"from":"2026-03-30","as":"off","label":"Easter"}]}`)
	const night = `{"device":"..","calendars":["school"],"windows":[{"days":"fri-tue","on":"22:00","off":"02:30"}]}`
	expect(t, api.CodeNotFound, call[service.Failure](f, "preview", night).Error.Code)
	expect(t, api.CodeNotFound, call[service.Failure](f, "device?device=..", "").Error.Code)
	f.apply("device", `{"device":".."}`)
	previewed := describe(call[preview](f, "preview", night).Week)
	expect(t, (*schedule.Schedule)(nil), call[service.Device](f, "device?device=..", "").Schedule)
	f.apply("schedule", night)
	expect(t, previewed, describe(call[service.Device](f, "device?device=..", "").Week))

	f.apply("override", `{"device":"..","state":"off","for":"13h"}`)
	expect(t, []string{
		"Fri 22:00-24:00 [off 12:00-24:00]",
		"Sat 00:00-02:30 22:00-24:00 [off 00:00-01:00]",
		"Sun 00:00-03:00 22:00-24:00",
		"Mon 00:00-02:30 Easter",
		"Tue 22:00-24:00",
		"Wed 00:00-02:30",
		"Thu",
	}, describe(call[service.Device](f, "device?device=..", "").Week))
}

func TestAWeekShowsEveryBooking(t *testing.T) {
	f := start(t)
	f.apply("device", `{"device":"a"}`)
	f.apply("override", `{"items":[
		{"device":"a","state":"on","for":"6h"},
		{"device":"a","state":"off","in":"2h","for":"1h"},
		{"device":"a","state":"on","in":"24h","for":"1h"}]}`)
	expect(t, []string{"Fri [on 12:00-14:00] [off 14:00-15:00]", "Sat [on 12:00-13:00]"}, describe(call[service.Device](f, "device?device=a", "").Week[:2]))
}

func TestADayIsThatOfTheSchedulesZone(t *testing.T) {
	f := start(t)
	f.apply("schedule", `{"device":"far","timezone":"Pacific/Auckland","windows":[{"days":"sat","on":"07:00","off":"09:00"}]}`)
	shown := call[overview](f, "overview", "").Sections[0].Rows[0]
	expect(t, []string{"Sat 07:00-09:00"}, describe([]bars.Day{shown.Today}))
	expect(t, "2026-03-28T00:00:00+13:00", shown.Now.Format(time.RFC3339))
}

// populate adds devices in groups of 40, of which the first is on.
func (f fixture) populate(count int) {
	var members, groups []string
	for i := range count {
		members = append(members, fmt.Sprintf(`{"device":"d%05d","name":"Room %d","group":"g%03d"}`, i, i, i/40))
		if i%40 == 0 {
			groups = append(groups, fmt.Sprintf(`{"group":"g%03d","windows":[{"days":"mon-fri","on":"%02d:00","off":"18:00"}]}`, i/40, min(7+i, 13)))
		}
	}
	for some := range slices.Chunk(members, 10_000) {
		f.apply("device", `{"items":[`+strings.Join(some, ",")+`]}`)
	}
	f.apply("schedule", `{"items":[`+strings.Join(groups, ",")+`]}`)
}

func TestOverviewSearchesFiltersAndPages(t *testing.T) {
	f := start(t)
	f.populate(100)
	f.apply("device", `{"device":"a","name":"大厅"}`)
	f.apply("lock", `{"device":"d00003","locked":true}`)
	expect(t, map[filter]int{"all": 101, "on": 39, "off": 0, "manual": 1, "attention": 61}, call[overview](f, "overview", "").Counts)
	for query, want := range map[string]string{
		"":                   "1/3 g000:40/40 g001:10/40",
		"page=2":             "2/3 g001:30/40 g002:20/20",
		"page=99":            "3/3 :1/1",
		"show=manual":        "1/1 g000:1/1",
		"group=g002&page=-1": "1/1 g002:20/20",
		"q=ＲＯＯＭ+99":          "1/1 g002:1/1",
		"q=大厅":               "1/1 :1/1",
		"q=大厅&show=on":       "1/1",
	} {
		shown := call[overview](f, "overview?"+query, "")
		got := fmt.Sprintf("%d/%d", shown.Page, shown.Pages)
		for _, s := range shown.Sections {
			got += fmt.Sprintf(" %s:%d/%d", s.Group, len(s.Rows), s.Matched)
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", query, got, want)
		}
	}
}

func TestNumbersInNamesSortByValue(t *testing.T) {
	want := []string{"2", "10", "room", "room-02", "room-2", "room-2a", "room-2b1", "room-10", "room-a", "楼3", "楼12"}
	for i, a := range want {
		for j, b := range want {
			if got := natural(a, b); (got < 0) != (i < j) || (got == 0) != (i == j) {
				t.Errorf("natural(%q, %q) = %d", a, b, got)
			}
		}
	}
}

func TestACalendarFileAddsItsDatesOrNothing(t *testing.T) {
	f := start(t)
	f.apply("calendar", `{"name":"school","days":[{"from":"2026-04-03","as":"off"}]}`)
	expect(t, "file", call[service.Failure](f, "upload/calendar?name=school", "Easter").Error.Field)
	imported := call[importedCalendar](f, "upload/calendar?name=school", `{"days":[{"from":"2026-05-01","to":"2026-05-02","as":"off"}]}`)
	expect(t, 2, imported.Off)
	expect(t, 2, len(call[*schedule.Calendar](f, "calendar?name=school", "").Entries()))
}

func TestUsageHasEveryDateAndCallsSilenceUnknown(t *testing.T) {
	f := start(t)
	f.apply("device", `{"device":"a"}`)
	days := call[[]api.DateUse](f, "usage?device=a", "")
	expect(t, 14, len(days))
	expect(t, "2026-03-14 24, 2026-03-27 12", fmt.Sprintf("%s %v, %s %v", days[0].Date, days[0].HoursUnknown, days[13].Date, days[13].HoursUnknown))
}

func BenchmarkOverviewOf30000(b *testing.B) {
	f := start(b)
	f.populate(30_000)
	for name, query := range map[string]string{"all": "", "search": "q=room+77"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f.mux.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/console/overview?"+query, nil))
			}
		})
	}
}
