package control

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/sheet"
)

func init() {
	routes["POST /sheet"] = answerJSON(server.importSheet)
	routes["GET /sheet"] = answerJSON(server.exportSheet)
}

// Import applies a sheet, or in a dry run only compares it. A refusal is a result, not an error.
// Unless asked to list the changes, it only counts them.
func (c Client) Import(ctx context.Context, s sheet.Sheet, dryRun, list bool) (sheet.Result, error) {
	body, err := json.Marshal(s)
	if err != nil {
		return sheet.Result{}, err
	}
	return call[sheet.Result](ctx, c, http.MethodPost, fmt.Sprintf("/sheet?dry_run=%t&list=%t", dryRun, list), body)
}

// Export gives every device and schedule.
func (c Client) Export(ctx context.Context) (sheet.Sheet, error) {
	return call[sheet.Sheet](ctx, c, http.MethodGet, "/sheet", nil)
}

func (s server) importSheet(r *http.Request) (any, *api.Error) {
	var read sheet.Sheet
	if err := json.NewDecoder(io.LimitReader(r.Body, sheet.MaxUnzippedBytes)).Decode(&read); err != nil {
		return nil, api.Errorf(api.CodeInvalid, "", "reading the sheet: %v", err)
	}
	query := r.URL.Query()
	result := sheet.Import(s.gateway, read, query.Get("dry_run") != "false", api.SourceCommandLine)
	if query.Get("list") == "false" {
		result.Changes = nil
	}
	return result, nil
}

func (s server) exportSheet(*http.Request) (any, *api.Error) {
	return sheet.Export(s.gateway.Records()), nil
}
