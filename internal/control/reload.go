package control

import (
	"context"
	"net/http"

	"github.com/tapwheel/tapwheel/gateway/api"
)

func init() { routes["POST /reload"] = answerJSON(server.reloadConfiguration) }

// Reload makes the gateway read its configuration again.
func (c Client) Reload(ctx context.Context) error {
	_, err := call[struct{}](ctx, c, http.MethodPost, "/reload", nil)
	return err
}

func (s server) reloadConfiguration(*http.Request) (any, *api.Error) {
	if err := s.reload(); err != nil {
		return nil, api.Errorf(api.CodeInvalid, "", "%v", err)
	}
	return struct{}{}, nil
}
