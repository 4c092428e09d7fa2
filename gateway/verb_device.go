package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// SetDevice describes a device, and creates it if needed. A nil field keeps
// its value, and an empty one clears it.
type SetDevice struct {
	Device   devices.ID
	Revision *int64
	Name     *string
	Group    *devices.GroupName
	Circuit  *devices.CircuitName
	Profile  *devices.ProfileName
	Topic    *string
	Watts    *int32
}

func (s SetDevice) stage(d *draft) *Error {
	exists := d.device(s.Device) != nil
	row := d.deviceOrNew(s.Device)
	before := row.Device
	assign(&row.Name, s.Name)
	assign(&row.Group, s.Group)
	assign(&row.Circuit, s.Circuit)
	assign(&row.Watts, s.Watts)
	if s.Profile != nil || s.Topic != nil {
		var err *Error
		if row.Address, err = s.address(d.core.settings.Profiles, row.Address); err != nil {
			return err
		}
	}
	if applies, err := d.admit(store.DetailsOf(s.Device), s.Revision, exists && row.Device == before); !applies {
		return err
	}
	if row.Address != before.Address {
		if err := cmp.Or(d.checkLeaving(row), d.core.checkBroker(row.Address)); err != nil {
			return err
		}
	}
	if row.Group != before.Group && namedBy(d.groupSchedule(row.Group)) == nil {
		d.keepCalendars(row, d.groupSchedule(before.Group))
	}
	d.warnOfDevice(s, before, row, exists)
	d.setDevice(s.Device, row)
	entry := store.Entry{Kind: EntryDevice, Device: s.Device, Detail: differences(before, row.Device)}
	if before.Group != row.Group {
		entry.FormerGroup = new(before.Group)
	}
	d.changed(entry)
	return nil
}

// differences lists the details that have changed, as they are now.
func differences(old, now store.Device) string {
	var list []string
	add := func(key string, was, is any) {
		if was != is {
			list = append(list, fmt.Sprintf("%s=%v", key, is))
		}
	}
	add("name", old.Name, now.Name)
	add("group", old.Group, now.Group)
	add("circuit", old.Circuit, now.Circuit)
	add("profile", old.Profile, now.Profile)
	add("topic", old.Topic, now.Topic)
	add("watts", old.Watts, now.Watts)
	return strings.Join(list, "; ")
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func (s SetDevice) address(profiles devices.Profiles, a devices.Address) (devices.Address, *Error) {
	if old := profiles[a.Profile]; old != nil && old.UsesID() {
		a.Topic = ""
	}
	if assign(&a.Profile, s.Profile); a.Profile == "" {
		a.Profile = devices.Native
	}
	profile := profiles[a.Profile]
	switch {
	case profile == nil:
		names := words.Join("list.comma", profiles.Names())
		return a, refuse(CodeInvalid, "profile", "profile.missing", a.Profile, names)
	case !profile.UsesID():
		assign(&a.Topic, s.Topic)
		if err := profile.CheckTopic(a.Topic); err != nil {
			return a, Refuse(CodeInvalid, "topic", words.Of(err))
		}
	case s.Topic != nil && *s.Topic != "":
		return a, refuse(CodeInvalid, "topic", "topic.unwanted", a.Profile)
	default:
		a.Topic = string(s.Device)
	}
	return a, nil
}

// bridgeProfile needs a broker that takes any name: one with a space makes the embedded broker cut the whole bridge off.
const bridgeProfile devices.ProfileName = "zigbee2mqtt"

func (c *Core) checkBroker(a devices.Address) *Error {
	switch {
	case !c.settings.Embedded:
	case a.Profile == bridgeProfile:
		return refuse(CodeInvalid, "profile", "embedded.bridge")
	case strings.ContainsFunc(a.Topic, unicode.IsSpace):
		return refuse(CodeInvalid, "topic", "embedded.space", a.Topic)
	}
	return nil
}

// watchBridges keeps an alert up while such devices, stored under another broker, are on the embedded one.
func (c *Core) watchBridges() {
	id := alertID{kind: AlertLink, subject: string(bridgeProfile)}
	if c.settings.Embedded && slices.ContainsFunc(c.units, func(u *unit) bool { return !u.orphan && u.Profile == bridgeProfile }) {
		c.raise(id, "")
	} else {
		c.clear(id)
	}
}
