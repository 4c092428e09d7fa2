package control

import (
	"context"
	"net/http"
	"strconv"

	"github.com/tapwheel/tapwheel/gateway/api"
)

func init() { routes["GET /backup"] = server.backup }

// Backup gives the content of a backup file. The caller writes it, because the
// service may write only its own folders.
func (c Client) Backup(ctx context.Context) ([]byte, error) {
	return c.fetch(ctx, http.MethodGet, "/backup", nil)
}

func (s server) backup(w http.ResponseWriter, _ *http.Request) {
	s.gateway.Flush()
	image, err := s.store.Backup()
	if err != nil {
		refuse(w, api.Errorf(api.CodeUnavailable, "", "%v", err))
		return
	}
	w.Header().Set("Content-Type", "application/vnd.sqlite3")
	w.Header().Set("Content-Length", strconv.Itoa(len(image)))
	_, _ = w.Write(image) // fails only if the caller has gone
}
