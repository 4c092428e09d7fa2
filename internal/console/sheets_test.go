package console

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/service"
)

func TestASheetIsAppliedOnlyWithTheDigestOfItsDryRun(t *testing.T) {
	f := start(t)
	const file = "device\na\n"
	blind := call[service.ImportedSheet](f, "upload/sheet?apply=true", file)
	expect(t, []any{true, 0}, []any{blind.Outdated, len(f.gateway.Records().Devices)})
	applied := call[service.ImportedSheet](f, "upload/sheet?apply=true&shown="+string(blind.Digest), file)
	expect(t, []any{false, 1}, []any{applied.DryRun, len(f.gateway.Records().Devices)})
}

func TestAnUploadIsNotReadUntilTheOneBeforeItIsDone(t *testing.T) {
	f := start(t)
	body, sender := io.Pipe()
	first := make(chan struct{})
	go func() {
		defer close(first)
		f.mux.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/console/upload/sheet", body))
	}()
	must(io.WriteString(sender, "device\n")) // returns once the first is reading

	leaving, leave := context.WithCancel(t.Context())
	leave()
	second, response := strings.NewReader("device\nb\n"), httptest.NewRecorder()
	f.mux.ServeHTTP(response, httptest.NewRequestWithContext(leaving, http.MethodPost, "/console/upload/sheet", second))
	expect(t, []any{http.StatusServiceUnavailable, 9}, []any{response.Code, second.Len()})

	sender.Close()
	<-first
	expect(t, 1, call[service.ImportedSheet](f, "upload/sheet", "device\nb\n").Created)
}
