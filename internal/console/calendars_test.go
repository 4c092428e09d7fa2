package console

import (
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
)

func TestACalendarUploadNeedsAChoiceAndTheCalendarThatWasShown(t *testing.T) {
	const (
		upload = "upload/calendar?name=school"
		term   = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Term 3\nDTSTART:20270104\nDTEND:20270213\nEND:VEVENT\nEND:VCALENDAR\n"
	)
	f := start(t)
	expect(t, true, strings.Contains(call[refused](f, upload, term).Error.Message, `"Term 3"`))
	shown := call[importedCalendar](f, upload+"&dry_run=1", term)
	expect(t, true, shown.Ambiguous && !shown.Titles[0].Taken)
	expect(t, (*shownCalendar)(nil), call[*shownCalendar](f, "calendar?name=school", ""))

	chosen := upload + "&ticked=1&shown=" + shown.Shown
	expect(t, 30, call[importedCalendar](f, chosen, term).WeekdaysOff)
	expect(t, api.CodeConflict, call[refused](f, chosen, term).Error.Code)
}
