package console

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

func TestACalendarUploadWaitsForASheet(t *testing.T) {
	f := start(t)
	sheet, sender := io.Pipe()
	var upload sync.WaitGroup
	upload.Go(func() {
		f.mux.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/console/upload/sheet", sheet))
	})
	defer upload.Wait()
	defer sender.Close()
	must(io.WriteString(sender, "device")) // returns once the sheet is being read

	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()
	answer := httptest.NewRecorder()
	f.mux.ServeHTTP(answer, httptest.NewRequestWithContext(impatient, http.MethodPost, "/console/upload/calendar?name=school", strings.NewReader("{}")))
	expect(t, http.StatusServiceUnavailable, answer.Code)
}
