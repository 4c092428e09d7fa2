package demo

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/simdevice"
	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/schedule"
)

// sharedCircuit feeds the first floor, whose dispensers start in turn.
const sharedCircuit = "first-floor"

type dispenser struct {
	id      devices.ID
	name    string
	group   devices.GroupName
	circuit devices.CircuitName
	profile devices.ProfileName
	topic   string // empty for a native device
	plug    func(topic string) *simdevice.Plug
}

var dispensers = slices.Concat(cycling, ordinary)

// cycling dispensers switch every few seconds. They have every profile that the embedded broker takes.
var cycling = []dispenser{
	{"lobby", "Main lobby", "public", "", devices.Native, "", simdevice.Native},
	{"canteen", "Canteen", "public", "", "tasmota", "tasmota_A1B2C3", simdevice.Tasmota},
	{"library", "Library", "public", "", "shelly1", "shellies/shellyplug-s-D4E5F6", simdevice.Shelly1},
	{"office", "Open office", "staff", sharedCircuit, "shelly2", "shellyplus1pm-a7b8c9", simdevice.Shelly2},
	{"kitchen", "Staff kitchen", "staff", sharedCircuit, "tasmota", "tasmota_C3D4E5", simdevice.Tasmota},
	{"workshop", "Workshop", "staff", "", "esphome", "workshop-plug/switch/relay", simdevice.ESPHome},
}

func registration(today schedule.Date) api.Request {
	request := api.Request{Verb: api.VerbImport}
	for _, d := range dispensers {
		request.Changes = append(request.Changes, api.SetDevice{
			Device: d.id, Details: devices.Patch{
				devices.KeyName: d.name, devices.KeyGroup: string(d.group), devices.KeyCircuit: string(d.circuit),
				devices.KeyProfile: string(d.profile), devices.KeyTopic: d.topic, devices.KeyWatts: strconv.Itoa(simdevice.HeaterWatts),
			},
		})
	}
	request.Changes = append(request.Changes, school(today)...)
	return request
}

// keepTime runs a device's meter and its periodic reports until ctx ends.
func keepTime(ctx context.Context, device *simdevice.Device) {
	for ticks := time.Tick(time.Second); wake.Await(ctx, ticks); {
		device.Pass(time.Second)
	}
}
