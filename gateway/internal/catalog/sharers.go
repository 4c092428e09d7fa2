package catalog

import (
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

// A new configuration can leave two devices on one plug: one under a former name of it, or one
// that a start made second. Either's lock or off must hold the plug.

// sharers gives the other devices that have a device's plug, under any of its names. The caller must not change them.
func (d *Draft) sharers(row *store.DeviceRow) (others []*store.DeviceRow) {
	topic := d.CommandTopic(row.Address)
	for _, name := range d.profiles.names(topic) {
		if other := d.holder(name); other != nil && other.ID != row.ID && d.profiles.share(topic, name, row.Profile, other.Profile) {
			others = append(others, other)
		}
	}
	for _, id := range d.devices.Seconds(topic) {
		if id != row.ID && d.holds(claim{topic: topic, device: id}) {
			others = append(others, d.peek(id))
		}
	}
	return others
}

// switchers gives copies of the devices that switch the plug of a mute one.
func (d *Draft) switchers(row *store.DeviceRow) (others []*store.DeviceRow) {
	if !d.devices.Mute(row.ID) {
		return nil
	}
	for _, other := range d.sharers(row) {
		if !d.devices.Mute(other.ID) {
			others = append(others, d.Row(other.ID))
		}
	}
	return others
}

// checkUnlock refuses to free a plug that a mute device's lock or fault still holds.
func (d *Draft) checkUnlock(row *store.DeviceRow) *api.Error {
	for _, other := range d.sharers(row) {
		if !d.devices.Mute(row.ID) && d.devices.Mute(other.ID) && d.facts(other).Latched() {
			return api.Refusal(api.CodeLocked, "device", "device.shares_latch", other.ID)
		}
	}
	return nil
}
