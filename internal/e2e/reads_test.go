package e2e

import (
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
)

func TestAFloodOfReadsIsPacedAndEachIsAnswered(t *testing.T) {
	t.Parallel()
	const reads, perSecond = 150, 20
	b := mosquittoBox(t)
	b.start()
	back := connectBackEnd(t, b.brokerURL)
	back.apply("schedule", opensAt("07:00"))
	start := time.Now()
	for range reads {
		back.Send(prefix+"/request/why", `{"device":"lobby"}`)
	}
	served := 0
	for range reads {
		if reply := decode[api.Reply](t, back.replies.Next().Payload); reply.OK {
			served++
		} else if reply.Error.Code != api.CodeUnavailable {
			t.Fatalf("a read was refused with %v", reply.Error)
		}
	}
	// A slow machine only raises this bound.
	if most := perSecond * (1 + time.Since(start).Seconds()); served < perSecond || float64(served) > most {
		t.Errorf("%d were served, where the rate allows %.0f", served, most)
	}
	back.apply("why", `{"device":"lobby"}`)
}
