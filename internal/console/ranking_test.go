package console

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/service"
)

// withCalendars stores a state's calendar, a school's whose break holds one of the state's
// make-up workdays, one with a workday that meets nothing, and one that is empty.
func withCalendars(t *testing.T) fixture {
	f := start(t)
	f.apply("calendar", `{"items":[
		{"name":"cn","days":[{"from":"2026-05-01","to":"2026-05-05","as":"off"},{"from":"2026-08-08","as":"workday"}]},
		{"name":"school","days":[{"from":"2026-07-11","to":"2026-08-30","as":"off"},{"from":"2026-09-05","to":"2026-09-06","as":"workday"}]},
		{"name":"fair","days":[{"from":"2026-11-07","as":"workday"}]},
		{"name":"new","days":[]}]}`)
	return f
}

func TestATickedCalendarGoesWhereBreaksWin(t *testing.T) {
	f := withCalendars(t)
	for query, want := range map[string]string{
		"":                         "[]",
		"added=cn,school":          "[school cn]",
		"added=school,cn":          "[school cn]",
		"kept=cn&added=school":     "[school cn]",
		"kept=school&added=cn":     "[school cn]",
		"kept=cn,school":           "[cn school]",
		"kept=cn,school&added=new": "[new cn school]",
		"added=fair,new,gone":      "[gone new fair]",
	} {
		if got := fmt.Sprint(call[[]string](f, "ranking?"+query, "")); got != want {
			t.Errorf("%q gives %s, want %s", query, got, want)
		}
	}
	expect(t, api.CodeTooLarge, call[service.Failure](f, "ranking?added="+strings.Repeat("cn,", 17), "").Error.Code)
}

func TestAPreviewFindsWorkdaysInBreaksBeyondItsWeek(t *testing.T) {
	f := withCalendars(t)
	previewOf := func(calendars string) preview {
		return call[preview](f, "preview", `{"group":"g","windows":[],"calendars":`+calendars+`}`)
	}
	expect(t, 0, previewOf(`["school","cn"]`).ClashCount)
	shown := previewOf(`["cn","school"]`)
	expect(t, 1, shown.ClashCount)
	expect(t, "2026-08-08", shown.Clashes[0].From.String())
}

func TestAPreviewRefusesWhatIsNotOnePlainSchedule(t *testing.T) {
	f := start(t)
	for payload, field := range map[string]string{
		`{"items":[]}`: "items",
		`{"group":"g","windows":[],"if_absent":true}`:     "items",
		`{"group":"g","windows":[],"calendars":["gone"]}`: "calendars[0]",
	} {
		expect(t, field, call[service.Failure](f, "preview", payload).Error.Field)
	}
}
