package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

const (
	historyCap  = 250_000
	requestsCap = 100_000

	soakSamples = 240
	// levelRatio is how far the last quarter's median may lie above the third's.
	levelRatio = 1.05
)

const (
	rss          quantity = "RSS"
	goroutines   quantity = "goroutines"
	databaseSize quantity = "database"
)

func (b *bench) soak() (rows []result.Row, err error) {
	s, length := site{Devices: b.small}, cmp.Or(b.length, time.Hour)
	r, err := b.nightRig(s)
	if err != nil {
		return nil, err
	}
	defer r.close()
	work := fmt.Sprintf("soak of %v, %d devices: ", length, s.Devices)
	quarters, began := [4]figures{{}, {}, {}, {}}, time.Now()
	for sample := 1; sample <= soakSamples; sample++ {
		for end := began.Add(length / soakSamples * time.Duration(sample)); time.Now().Before(end); {
			time.Sleep(time.Until(began.Add(time.Duration(r.backend.sent) * time.Second / time.Duration(b.rate))))
			if err := cmp.Or(r.backend.send(churn(r.backend.sent, s.Devices)), r.backend.client.Flush()); err != nil {
				return rows, err
			}
		}
		if err := r.backend.drainTo(0); err != nil {
			return rows, err
		}
		m, err := r.metrics()
		if err != nil {
			return rows, err
		}
		memory, database := r.gateway.counter("status", "VmRSS")/1024, r.databaseMiB()
		quarter := quarters[(sample-1)*len(quarters)/soakSamples]
		quarter.add(rss, memory)
		quarter.add(goroutines, m["go_goroutines"])
		quarter.add(databaseSize, database)
		// Each of these is an entry of history.
		entries := float64(r.backend.answered) + m["commands_total"] - m["retries_total"] + m["confirmations_total"]
		if sample%12 == 0 {
			log.Printf("soak: %v: RSS %.1f MiB, %.0f goroutines, database %.1f MiB, %d requests, %.0f commands",
				time.Since(began).Round(time.Second), memory, m["go_goroutines"], database, r.backend.sent, m["commands_total"])
		}
		if sample == soakSamples/2 {
			rows = append(rows,
				atLeast(result.Row{Work: work + "requests by half time", Ours: float64(r.backend.answered), Unit: "requests"}, requestsCap),
				atLeast(result.Row{Work: work + "history by half time", Ours: entries, Unit: "entries"}, historyCap))
		}
	}
	level := func(q quantity, unit string) result.Row {
		return within(result.Row{
			Work: work + string(q) + ", last quarter", Ours: quarters[3].median(q), Unit: unit,
			Peer: "its third quarter", Theirs: quarters[2].median(q),
		}, levelRatio)
	}
	rows = append(rows, level(rss, "MiB"), level(goroutines, "goroutines"), level(databaseSize, "MiB"))
	return rows, r.settle()
}

// churn gives the nth request. Of each 20, one creates a device with a new id
// and one deletes it, six are overrides, and the rest are schedules. All but the
// delete switch a device on and off within seconds.
func churn(n, devices int) (verb, keys string) {
	// The length varies, so that no request is the same as the device's last.
	on := time.Now().UTC().Add(2 * time.Second)
	off := on.Add(time.Duration(2+n/devices%4) * time.Second)
	device, visitor := deviceID(scattered(n+n/devices, devices)), func(n int) string { return fmt.Sprint("visitor-", n/20) }
	windows := fmt.Sprintf(`"timezone":"UTC","windows":[{"days":"daily","on":%q,"off":%q}]`, on.Format(time.TimeOnly), off.Format(time.TimeOnly))
	const stay = 20 * 25 // requests from a visitor's creation to its deletion
	switch turn := n % 20; {
	case turn == 0:
		return "schedule", fmt.Sprintf(`"device":%q,%s`, visitor(n), windows)
	case turn == 1 && n > stay:
		return "delete", fmt.Sprintf(`"device":%q`, visitor(n-stay))
	case turn < 8:
		return "override", fmt.Sprintf(`"device":%q,"state":"on","from":%q,"until":%q`, device, on.Format(time.RFC3339Nano), off.Format(time.RFC3339Nano))
	default:
		return "schedule", fmt.Sprintf(`"device":%q,"revision":%d,%s`, device, 2+n, windows)
	}
}

// databaseMiB includes the write-ahead log.
func (r *rig) databaseMiB() (size float64) {
	for _, path := range databaseFiles(r.stateDir()) {
		if info, err := os.Stat(path); err == nil {
			size += float64(info.Size()) / (1 << 20)
		}
	}
	return size
}
