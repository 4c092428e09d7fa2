package daemon

import (
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

func TestRedeliveryIsToldFromASecondRequest(t *testing.T) {
	start := time.Now()
	type step func(*testing.T, *deliveries)
	comes := func(payload string, packet uint16, marked bool, want arrival) step {
		return func(t *testing.T, ds *deliveries) {
			d, got := ds.take(link.Incoming{Message: link.Message{Topic: "t", Payload: []byte(payload), QoS: 1}, PacketID: packet, Duplicate: marked})
			if d.ackedAt = start; got != want {
				t.Errorf("%s in packet %d: got %d, want %d", payload, packet, got, want)
			}
		}
	}
	stood := func(from, to time.Duration) step {
		return func(_ *testing.T, ds *deliveries) { ds.nextConnection(start.Add(from), start.Add(to)) }
	}
	off, lost := comes("off", 1, false, firstDelivery), stood(0, time.Second)
	for name, steps := range map[string][]step{
		"sent twice":                  {off, off, comes("off", 2, false, firstDelivery)},
		"sent twice, and one lost":    {off, lost, comes("off", 2, true, firstDelivery)},
		"sent twice, and both lost":   {comes("off", 1, true, firstDelivery), comes("off", 2, true, firstDelivery)},
		"crossed the acknowledgement": {off, comes("on", 2, false, firstDelivery), comes("off", 3, true, sameConnection)},
		"after a reconnect":           {off, lost, comes("off", 1, true, newConnection), comes("off", 1, true, sameConnection)},
		"after a long outage":         {off, lost, stood(time.Hour, time.Hour+time.Second), comes("off", 1, true, newConnection)},
		"an id that another took":     {off, comes("on", 1, false, firstDelivery), lost, comes("off", 1, true, firstDelivery)},
		"an id that is long free":     {off, stood(0, time.Hour), comes("off", 1, true, firstDelivery)},
	} {
		t.Run(name, func(t *testing.T) {
			ds := &deliveries{unnoticed: time.Minute, connection: 1}
			for _, do := range steps {
				do(t, ds)
			}
		})
	}
}
