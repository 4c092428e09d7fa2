package gateway_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const benchDevices = 100_000

// largeSite stores devices with distinct schedules that all start at 07:00.
func largeSite(b *testing.B) (dir string) {
	dir = b.TempDir()
	batch := store.Batch{Devices: map[devices.ID]*store.DeviceRow{}, Revisions: map[store.Target]store.Revision{}}
	for i := range benchDevices {
		id := devices.ID(fmt.Sprintf("unit-%06d", i))
		window := schedule.Window{Days: schedule.Daily, On: 7 * 3600, Off: schedule.TimeOfDay(8*3600 + i%50_000)}
		batch.Devices[id] = &store.DeviceRow{Device: store.Device{
			ID: id, Details: devices.Details{Address: devices.Address{Profile: devices.Native, Topic: string(id)}},
			Schedule: &schedule.Schedule{Windows: []schedule.Window{window}, Enabled: true, Apply: schedule.ApplyNow},
		}}
		batch.Revisions[store.ScheduleOf(id)] = store.Revision{Number: new(int64(1))}
	}
	db := must(store.Open(dir))
	must(0, db.Commit(&batch))
	must(0, db.Close())
	return dir
}

func startCore(dir string) *gateway.Core {
	db := must(store.Open(dir))
	defer db.Close()
	now := clock.Now{Wall: time.Date(2026, 9, 7, 7, 30, 0, 0, testSettings().Zone)}
	return must(gateway.NewCore(testSettings(), must(db.Load()), now, clock.Machine{}))
}

func BenchmarkStart100000(b *testing.B) {
	dir := largeSite(b)
	var core *gateway.Core
	for b.Loop() {
		core = startCore(dir)
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/benchDevices, "B/device")
	runtime.KeepAlive(core)
}

func BenchmarkCommands100000(b *testing.B) {
	core := startCore(largeSite(b))
	for b.Loop() {
		for core.DeviceLinkUp(); core.UntilWork() == 0; {
			core.Advance()
		}
		for more := true; more; {
			_, more = core.NextCommand()
		}
	}
}
