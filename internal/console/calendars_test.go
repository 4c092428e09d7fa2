package console

import (
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/service"
)

func TestACalendarUploadNeedsAChoiceAndTheCalendarThatWasShown(t *testing.T) {
	const (
		upload = "upload/calendar?name=school"
		term   = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Term 3\nDTSTART:20270104\nDTEND:20270213\nEND:VEVENT\nEND:VCALENDAR\n"
	)
	f := start(t)
	expect(t, true, strings.Contains(call[service.Failure](f, upload, term).Error.Message, `"Term 3"`))
	shown := call[importedCalendar](f, upload+"&dry_run=1", term)
	expect(t, true, shown.Ambiguous && !shown.Titles[0].Taken)
	expect(t, api.CodeNotFound, call[service.Failure](f, "calendar?name=school", "").Error.Code)

	chosen := upload + "&ticked=1&shown=" + shown.Shown
	expect(t, 30, call[importedCalendar](f, chosen, term).WeekdaysOff)
	expect(t, api.CodeConflict, call[service.Failure](f, chosen, term).Error.Code)
}
