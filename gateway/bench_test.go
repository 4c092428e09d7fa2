package gateway_test

import (
	"fmt"
	"runtime"
	"strings"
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

// BenchmarkReport is all that the core does about a metering plug's periodic report, its status included.
func BenchmarkReport(b *testing.B) {
	const plugs = 3000
	for _, kind := range []struct{ profile, topic, state, reportTopic, report string }{
		{"tasmota", "p%d", "stat/p%d/POWER ON", "tele/p%d/SENSOR", `{"Time":"2026-09-07T12:00:00","ENERGY":{"TotalStartTime":"2026-01-01T00:00:00","Total":%.3f,` +
			`"Yesterday":2.1,"Today":0.4,"Period":12,"Power":%d,"ApparentPower":1490,"ReactivePower":40,"Factor":0.99,"Voltage":229,"Current":6.5}}`},
		{"zigbee2mqtt", "zigbee2mqtt/p%d", `zigbee2mqtt/p%d {"state":"ON"}`, "zigbee2mqtt/p%d", `{"child_lock":"UNLOCK","current":6.5,"energy":%.3f,` +
			`"indicator_mode":"off/on","linkquality":120,"power":%d,"power_outage_memory":"off","state":"ON","voltage":229}`},
	} {
		b.Run(kind.profile, func(b *testing.B) {
			y := newYielding(b, time.Date(2026, 9, 7, 12, 0, 0, 0, testSettings().Zone))
			y.RequestLinkUp()
			y.commit(`schedule {"group":"all","windows":[{"days":"daily","on":"00:00","off":"23:59"}]}`)
			var reports []gateway.Message
			for i := range plugs {
				y.commit(fmt.Sprintf(`device {"device":"d%d","group":"all","profile":%q,"topic":"`+kind.topic+`"}`, i, kind.profile, i))
				y.step()
				topic, state, _ := strings.Cut(fmt.Sprintf(kind.state, i), " ")
				y.Receive(gateway.Message{Topic: topic, Payload: []byte(state)})
			}
			for i := range 2 * plugs {
				reports = append(reports, gateway.Message{Topic: fmt.Sprintf(kind.reportTopic, i%plugs), Payload: fmt.Appendf(nil, kind.report, 12.5, 1480+i/plugs)})
			}
			for i := 0; b.Loop(); i++ {
				y.step()
				if !y.Receive(reports[i%len(reports)]) {
					b.Fatal("the report was no device's")
				}
				for y.HasPublications() {
					y.NextPublication()
				}
			}
		})
	}
}
