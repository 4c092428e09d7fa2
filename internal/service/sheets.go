package service

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/sheet"
	"github.com/tapwheel/tapwheel/words"
)

// ImportedSheet is what an upload did, or would do. A sheet's problems are a result, not a refusal.
type ImportedSheet struct {
	sheet.Result
	// Digest comes back as "shown" to apply a dry run.
	Digest sheet.Digest `json:"digest,omitempty"`
}

// uploadSheet takes a file. It is a dry run unless told to apply one.
func (s *Service) uploadSheet(c Call) (any, *api.Error) {
	content, refusal := c.Upload(sheet.MaxUploadBytes)
	if refusal != nil {
		return nil, refusal
	}
	read := sheet.Read(content, sheet.Options{Encoding: c.Query("encoding"), Upload: true})
	var imported ImportedSheet
	if c.Query("apply") == "true" {
		imported.Result = sheet.ImportAsShown(s.Gateway, read, sheet.Digest(c.Query("shown")), c.Actor)
	} else {
		imported.Result = sheet.Import(s.Gateway, read, true, c.Actor)
	}
	if imported.OK && imported.DryRun {
		imported.Digest = imported.Result.Digest()
	}
	imported.Result = imported.In(c.Actor.Language)
	return imported, nil
}

func (s *Service) importSheet(c Call) (any, *api.Error) {
	var read sheet.Sheet
	if err := json.NewDecoder(io.LimitReader(c.Body, sheet.MaxUnzippedBytes)).Decode(&read); err != nil {
		return nil, Invalid("sheet", err)
	}
	result := sheet.Import(s.Gateway, read, c.Query("dry_run") != "false", c.Actor)
	if c.Query("list") == "false" {
		result.Changes = slices.DeleteFunc(result.Changes, func(c sheet.Change) bool { return c.Created })
		for i := range result.Changes {
			result.Changes[i].Fields = nil
		}
	}
	return result, nil
}

func (s *Service) exportSheet(Call) (any, *api.Error) { return sheet.Export(s.Gateway.Records()), nil }

// exportWorkbook takes the language from the address, since a link can send no header.
func (s *Service) exportWorkbook(c Call) (any, *api.Error) {
	exported := sheet.Export(s.Gateway.Records())
	exported.Language = words.Language(c.Query("language"))
	var workbook bytes.Buffer
	err := sheet.WriteXLSX(&workbook, exported)
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		offer(w, "tapwheel.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", int64(workbook.Len()))
		_, _ = workbook.WriteTo(w) // fails only if the caller has gone
	}), unavailable(err)
}
