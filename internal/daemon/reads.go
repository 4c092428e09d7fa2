package daemon

import (
	"context"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/service"
)

// maxWaitingReads is how many reads wait for their turn. Further ones are refused.
const maxWaitingReads = 64

// queueRead follows the answers to all earlier requests, so a read sees what they did. Later ones do not wait for it.
func (t *requestTalk) queueRead(ctx context.Context, s *link.Session, query api.Query) error {
	select {
	case t.reads <- query:
		return nil
	default:
		return t.send(ctx, s, query.Refuse(service.Busy()))
	}
}

func (t *requestTalk) answerReads(ctx context.Context, s *link.Session) error {
	for {
		query, err := receive(ctx, t.reads)
		if err == nil {
			err = s.WaitRoom(ctx)
		}
		if err == nil {
			err = t.send(ctx, s, t.service.Read(ctx, api.Admin(api.SourceMQTT), query))
		}
		if err != nil {
			return err
		}
	}
}
