package gateway_test

import (
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/store"
)

func init() {
	// delivered MARK first|again VERB JSON: as mqtt, with what the broker says of it
	steps["delivered"] = func(s *site, a []string) {
		request, err := protocol.ParseQueued(api.Verb(a[2]), []byte(strings.Join(a[3:], " ")))
		if err != nil {
			s.t.Fatal(err)
		}
		request.Source, request.Delivery = api.SourceMQTT, api.Delivery{Mark: store.Digest{a[0][0]}, Again: a[1] == "again"}
		s.core.Submit(request, s.noteRefusal)
	}
}

func TestAnUnlockThatIsRedeliveredAfterACrashEndsNoNewerLock(t *testing.T) {
	play(newSite(t), `
		schedule a daily 05:00-18:00
		→ Mon 06:00 a on until Mon 18:00
		delivered 1 first lock {"device":"a","locked":false,"expires":"2026-09-08T00:00:00Z"}
		delivered 2 first lock {"device":"a","locked":true}
		→ Mon 06:00 a off (lock)
		kill
		at Mon 09:00 start
		→ Mon 09:00 a off (lock)
		delivered 1 again lock {"device":"a","locked":false,"expires":"2026-09-08T00:00:00Z"}
		delivered 2 again lock {"device":"a","locked":true}`)
}

func TestALockIsNotTakenForAnOldOneWithItsPacketID(t *testing.T) {
	play(newSite(t), `
		schedule a daily 05:00-18:00
		→ Mon 06:00 a on until Mon 18:00
		delivered 1 first lock {"device":"a","locked":true}
		→ Mon 06:00 a off (lock)
		request lock {"device":"a","locked":false}
		→ Mon 06:00 a on until Mon 18:00
		at Mon 07:00 kill
		start
		→ Mon 07:00 a on until Mon 18:00
		delivered 1 again lock {"device":"a","locked":true}
		→ Mon 07:00 a off (lock)`)
}
