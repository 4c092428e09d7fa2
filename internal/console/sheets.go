package console

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/sheet"
	"github.com/tapwheel/tapwheel/words"
)

// uploading is full while an upload is worked on. The limits of one leave no memory for a second.
var uploading = make(chan struct{}, 1)

// awaitTurn waits until no other upload is being worked on.
func awaitTurn(r *http.Request) (done func(), refusal *api.Error) {
	select {
	case uploading <- struct{}{}:
		return func() { <-uploading }, nil
	case <-r.Context().Done():
		return nil, unavailable(r.Context().Err())
	}
}

type importedSheet struct {
	sheet.Result
	// Digest comes back as "shown" to apply a dry run.
	Digest sheet.Digest `json:"digest,omitempty"`
}

// importSheet is a dry run unless told to apply one. A sheet's problems are a result, not a refusal.
func (s server) importSheet(r *http.Request) (any, *api.Error) {
	done, refusal := awaitTurn(r)
	if refusal != nil {
		return nil, refusal
	}
	defer done()
	content, refusal := readBody(r, sheet.MaxUploadBytes)
	if refusal != nil {
		return nil, refusal
	}
	query := r.URL.Query()
	read := sheet.Read(content, sheet.Options{Encoding: query.Get("encoding"), Upload: true})
	var imported importedSheet
	if query.Get("apply") == "true" {
		imported.Result = sheet.ImportAsShown(s.gateway, read, sheet.Digest(query.Get("shown")), api.SourceConsole)
	} else {
		imported.Result = sheet.Import(s.gateway, read, true, api.SourceConsole)
	}
	if imported.OK && imported.DryRun {
		imported.Digest = imported.Result.Digest()
	}
	imported.Result = imported.In(LanguageOf(r))
	return imported, nil
}

// exportSheet takes the language from the address, since a link can send no header.
func (s server) exportSheet(w http.ResponseWriter, r *http.Request) {
	exported := sheet.Export(s.gateway.Records())
	exported.Language = words.Language(r.URL.Query().Get("language"))
	var workbook bytes.Buffer
	if err := sheet.WriteXLSX(&workbook, exported); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
	w.Header().Set("Content-Disposition", `attachment; filename="tapwheel.xlsx"`)
	w.Header().Set("Cache-Control", "no-store")
	_, _ = workbook.WriteTo(w) // the browser has gone
}

// readBody takes a limit in whole MiB.
func readBody(r *http.Request, limit int64) ([]byte, *api.Error) {
	content, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, api.Refuse(api.CodeTooLarge, "file", words.Say("upload.large", limit>>20))
	}
	if err != nil {
		return nil, api.Refuse(api.CodeInvalid, "file", words.Say("upload.broken", err))
	}
	return content, nil
}
