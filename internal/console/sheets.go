package console

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/sheet"
)

// listedLines is the most changes, or problems, that a result lists.
const listedLines = 200

type importedSheet struct {
	sheet.Result
	// Unlisted counts the changes or problems that are left out.
	Unlisted int `json:"unlisted"`
}

// importSheet is a dry run unless told to apply. A sheet's problems are a result, not a refusal.
func (s server) importSheet(r *http.Request) (any, *gateway.Error) {
	content, refusal := readBody(r, sheet.MaxBytes)
	if refusal != nil {
		return nil, refusal
	}
	query := r.URL.Query()
	read := sheet.Read(content, sheet.Options{Encoding: query.Get("encoding")})
	result := sheet.Import(s.gateway, read, query.Get("apply") != "true", gateway.SourceConsole)
	unlisted := max(0, len(result.Changes)-listedLines) + max(0, len(result.Problems)-listedLines)
	result.Changes = result.Changes[:min(len(result.Changes), listedLines)]
	result.Problems = result.Problems[:min(len(result.Problems), listedLines)]
	return importedSheet{result, unlisted}, nil
}

func (s server) exportSheet(w http.ResponseWriter, _ *http.Request) {
	var workbook bytes.Buffer
	if err := sheet.WriteXLSX(&workbook, sheet.Export(s.gateway.Records())); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
	w.Header().Set("Content-Disposition", `attachment; filename="tapwheel.xlsx"`)
	w.Header().Set("Cache-Control", "no-store")
	_, _ = workbook.WriteTo(w) // the browser has gone
}

// readBody takes a limit in whole MiB.
func readBody(r *http.Request, limit int64) ([]byte, *gateway.Error) {
	content, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, gateway.Errorf(gateway.CodeTooLarge, "file", "is over %d MiB", limit>>20)
	}
	if err != nil {
		return nil, gateway.Errorf(gateway.CodeInvalid, "file", "did not arrive whole: %v", err)
	}
	return content, nil
}
