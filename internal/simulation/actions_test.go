package simulation

import (
	"errors"
	"slices"
	"time"
)

// actions is all that can happen in a storm.
var actions = []weighted[func(*world)]{
	{36, (*world).sendFromBackEnd},
	{32, (*world).sendOnSite},
	{4, (*world).repeatRequest},
	{6, (*world).crossRequests},
	{3, (*world).raceCommit},
	{3, (*world).swapPlugs},
	{1, (*world).replaceDevice},
	{2, (*world).backUp},
	{2, (*world).restore},
	{2, (*world).tidyUp},
	{1, (*world).renameGateway},
	{2, (*world).editProfile},
	{2, (*world).crash},
	{2, (*world).crashInCommit},
	{2, (*world).reboot},
	{4, (*world).stepClock},
	{1, (*world).trustClock},
	{1, (*world).suspend},
	{4, (*world).cutLocal},
	{3, (*world).cutCloud},
	{4, (*world).unplugDevice},
	{4, (*world).restartDevice},
	{10, (*world).pressButton},
	{2, (*world).overload},
	{2, (*world).flap},
	{1, (*world).cutPower},
	{3, func(w *world) { w.afflict("lossy link", &w.local.lossy) }},
	{2, func(w *world) { w.afflict("stalled link", &w.local.stalled) }},
	{2, func(w *world) { w.afflict("full disk", &w.disk.full) }},
	{2, func(w *world) { w.afflict("slow disk", &w.disk.slow) }},
}

var errCut = errors.New("connection reset")

func (w *world) act() { draw(w, w.actions)(w) }

// heal ends every fault.
func (w *world) heal() {
	w.local.broken, w.local.lossy, w.local.stalled, w.cloud.broken = false, false, false, false
	w.disk.full, w.disk.slow, w.disk.crashAt = false, false, 0
	for _, d := range w.devices {
		w.setConnected(d, true)
	}
	w.start()
	w.connectLocal()
	w.connectCloud()
	w.settle() // the gateway has read the wrong clock, so the model must too
	w.setSkew(0)
	w.trustClock()
}

func (w *world) afflict(name string, fault *bool) {
	w.note("%s begins", name)
	*fault = true
	w.after(w.outage(), func() {
		w.note("%s ends", name)
		*fault = false
	})
}

// crossRequests has the back end's requests overtaken, in the queue, by those of someone on site.
func (w *world) crossRequests() {
	w.cutCloud()
	generators := w.generators
	w.generators = switching
	for _, send := range []func(){w.sendFromBackEnd, w.sendOnSite} {
		for range pick(w, 1, 2) {
			send()
		}
	}
	w.generators = generators
}

// raceCommit has something happen while a slow disk writes a request.
func (w *world) raceCommit() {
	w.afflict("slow disk", &w.disk.slow)
	pick(w, w.swapPlugs, w.replaceDevice, w.sendOnSite, w.sendOnSite)()
	w.repeatedly(2, w.upTo(8*time.Second), func() { pick(w, w.overload, w.pressButton, w.sendOnSite)() })
}

func (w *world) crashInCommit() {
	w.disk.crashAt = pick(w, beforeWrite, afterWrite, afterAnswer)
	pick(w, w.sendFromBackEnd, w.sendOnSite)()
}

func (w *world) reboot() {
	w.crash()
	w.machine.BootID += "+"
	w.machine.Synchronised = w.oneIn(4)
	w.note("reboot (real-time clock: %v, synchronised: %v)", w.machine.HasRTC, w.machine.Synchronised)
	if w.machine.Synchronised {
		w.setSkew(0)
	} else if !w.machine.HasRTC {
		w.setSkew(pick(w, w.skewTo1970(), -w.upTo(time.Minute), -w.upTo(day)))
	}
}

func (w *world) skewTo1970() time.Duration { return time.Unix(0, 0).Sub(w.epoch.Add(w.now)) }

// stepClock keeps a plausible clock within two days of the truth. Beyond that,
// a step while the gateway is down could use up the seven days of a release.
func (w *world) stepClock() {
	reach := pick(w, 0, 0, time.Minute, 2*time.Hour, 2*day)
	skew := w.upTo(2*reach) - reach
	if w.oneIn(8) {
		skew = w.skewTo1970()
	}
	w.machine.Synchronised = false
	w.setSkew(skew)
}

func (w *world) setSkew(skew time.Duration) {
	if (skew - w.skew).Abs() < time.Second {
		return // too small to count as a step
	}
	w.note("the clock is set by %v", skew-w.skew)
	step := skew - w.skew
	w.skew = skew
	w.misdateOns(step)
	for i, o := range w.orders {
		w.orders[i].deed = o.shifted(step)
	}
	if p := w.process; p != nil && p.commit != nil && !w.model.trusted {
		p.commit.stepped += step
	}
	w.model.clockSet(w.moment())
	w.tellTime()
}

func (w *world) trustClock() {
	if w.process != nil && !w.model.trusted && plausible(w.wall()) {
		w.note("clock trust")
		w.model.trusted = true
		w.process.core.TrustClock()
	}
}

func (w *world) suspend() {
	length := time.Second + w.outage()
	w.note("suspend for %v", length)
	w.now, w.asleep = w.now+length, w.asleep+length
}

func (w *world) cutLocal() {
	w.cut("local", &w.local.connection, w.connectLocal)
	if w.process != nil {
		w.process.core.DeviceLinkDown(errCut)
	}
}

func (w *world) cutCloud() {
	w.cut("cloud", &w.cloud.connection, w.connectCloud)
	if w.process != nil {
		w.process.core.RequestLinkDown(errCut)
	}
}

func (w *world) cut(name string, c *connection, connect func()) {
	w.note("%s link down", name)
	c.drop()
	c.broken = true
	w.after(w.outage(), func() {
		c.broken = false
		connect()
	})
}

func (w *world) unplugDevice() { w.unplug(w.somePlug()) }

func (w *world) restartDevice() { w.restart(w.somePlug()) }

func (w *world) cutPower() {
	for _, d := range w.devices {
		w.restart(d)
	}
}

func (w *world) restart(d *device) {
	w.note("%s loses power", d.id)
	d.losePower(w.now)
	w.unplug(d)
}

func (w *world) somePlug() *device { return pick(w, w.inUse(), pick(w, w.devices...)) }

// inUse picks a plug that the gateway has a device on, if there is any.
func (w *world) inUse() *device {
	used := slices.DeleteFunc(slices.Clone(w.devices), func(d *device) bool { return w.model.ownerOf(d.id) == "" })
	if len(used) == 0 {
		used = w.devices
	}
	return pick(w, used...)
}

// repeatedly does a thing now and at each gap, until the calm.
func (w *world) repeatedly(times int, gap time.Duration, do func()) {
	for i := range times {
		w.after(time.Duration(i)*gap, func() {
			if !w.calm {
				do()
			}
		})
	}
}

func (w *world) pressButton() {
	d := w.inUse()
	w.repeatedly(pick(w, 1, 1, 2, 3), w.upTo(pick(w, 5*time.Second, 5*time.Minute)), func() {
		w.note("%s is pressed", d.id)
		d.on, d.offByItself = !d.on, d.on
		w.report(d)
	})
}

func (w *world) overload() {
	if d := w.inUse(); !isNative(d.id) && d.connected {
		w.note("%s trips", d.id)
		if d.on, d.offByItself = false, d.on || d.offByItself; d.retains {
			d.retainedState = string(off)
		}
		w.forward(d, "state", overpower, false)
	}
}

// flap makes a device drop out soon after each time that it is switched on.
func (w *world) flap() {
	d := w.inUse()
	w.repeatedly(12, time.Second+w.upTo(8*time.Second), func() {
		if d.on {
			w.setConnected(d, false)
			d.losePower(w.now)
			w.setConnected(d, true)
		}
	})
}

func (w *world) unplug(d *device) {
	w.setConnected(d, false)
	w.after(w.outage(), func() { w.setConnected(d, true) })
}
