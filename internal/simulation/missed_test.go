package simulation

import (
	"encoding/json"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

func (d *device) losePower(now time.Duration) { d.on, d.offByItself, d.poweredAt = false, false, now }

// announce is a shelly1's answer with its uptime. The last two keys are the truth, which no profile reads.
func (w *world) announce(d *device) {
	if d.connected {
		info := object{"relays": []object{{"ison": d.on}}, "uptime": (w.now - d.poweredAt) / time.Second, "State": stateOf(d.on), "Pressed": d.offByItself || d.offUnrecorded || d.onMisdated}
		w.forward(d, "info", string(must(json.Marshal(info))), false)
	}
}

// asked lets an on wait for the answer.
func (m *model) asked(plug string, now moment) {
	v := m.plugs[plug]
	v.mayRestUntil = max(v.mayRestUntil, now.elapsed+firstRetry)
}

// missedPress takes an answer that the gateway has taken for a press.
func (w *world) missedPress(d *device, happened bool, after api.DeviceStatus) {
	w.note("  which is taken for a missed press")
	if !happened {
		w.fail("neither a power cut nor a command is taken for a missed press", "%s is held off", d.id)
	}
	last, v := w.model.debts[d.id], w.model.plugs[d.id]
	w.model.reported(report{plug: d.id, state: off, pressed: true}, w.moment())
	if !after.Confirmed && after.Wanted == devices.Off { // a command is on its way
		w.model.debts[d.id] = last
		v.doubt()
	} else {
		d.awaitsOff, d.toldInSession = false, w.local.session+1
	}
	w.pressed(d, off, after.Reason == devices.ReasonButton)
}

// loseRecentOffs follows a crash. An off cannot wait for the disk, so the next run may take it for a press.
func (w *world) loseRecentOffs() {
	for _, d := range w.devices {
		d.offUnrecorded = d.offUnrecorded || (!d.awaitsOff && d.sentOffAt > 0 && (w.model.lostWrites || w.now-d.sentOffAt <= time.Minute))
	}
}

// misdateOns follows a step of the clock. If the gateway did not see it go back, an on seems later than a power cut that followed it.
func (w *world) misdateOns(step time.Duration) {
	for _, d := range w.devices {
		d.onMisdated = d.onMisdated || (step < 0 && w.process == nil)
	}
}
