package catalog

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

func (d *Draft) stageDevice(s api.SetDevice) *api.Error {
	exists := d.Row(s.Device) != nil
	row := d.deviceOrNew(s.Device)
	before := row.Device
	assign(&row.Name, s.Name)
	assign(&row.Group, s.Group)
	assign(&row.Circuit, s.Circuit)
	assign(&row.Watts, s.Watts)
	if s.Profile != nil || s.Topic != nil {
		var err *api.Error
		if row.Address, err = address(s, d.settings.Profiles, row.Address); err != nil {
			return err
		}
	}
	if applies, err := d.admit(store.DetailsOf(s.Device), s.Revision, exists && row.Device == before); !applies {
		return err
	}
	if row.Address != before.Address {
		if err := cmp.Or(d.checkLeaving(row), d.checkBroker(row.Address)); err != nil {
			return err
		}
	}
	if row.Group != before.Group && namedBy(d.groupSchedule(row.Group)) == nil {
		d.keepCalendars(row, d.groupSchedule(before.Group))
	}
	d.warnOfDevice(s, before, row, exists)
	d.setDevice(s.Device, row)
	entry := store.Entry{Kind: api.EntryDevice, Device: s.Device, Detail: differences(before, row.Device)}
	if before.Group != row.Group {
		entry.FormerGroup = new(before.Group)
	}
	d.changed(entry)
	return nil
}

// differences lists the details that have changed, as they are now.
func differences(old, now store.Device) words.Phrase {
	var list []words.Phrase
	add := func(key words.Kind, was, is any) {
		if was != is {
			list = append(list, words.Say("detail."+key, is))
		}
	}
	add("name", old.Name, now.Name)
	add("group", old.Group, now.Group)
	add("circuit", old.Circuit, now.Circuit)
	add("profile", old.Profile, now.Profile)
	add("topic", old.Topic, now.Topic)
	add("watts", old.Watts, now.Watts)
	return words.Join("list.semicolon", list)
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func address(s api.SetDevice, profiles devices.Profiles, a devices.Address) (devices.Address, *api.Error) {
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
		return a, api.Refusal(api.CodeInvalid, "profile", "profile.missing", a.Profile, names)
	case !profile.UsesID():
		assign(&a.Topic, s.Topic)
		if err := profile.CheckTopic(a.Topic); err != nil {
			return a, api.Refuse(api.CodeInvalid, "topic", words.Of(err))
		}
	case s.Topic != nil && *s.Topic != "":
		return a, api.Refusal(api.CodeInvalid, "topic", "topic.unwanted", a.Profile)
	default:
		a.Topic = string(s.Device)
	}
	return a, nil
}

// BridgeProfile needs a broker that takes any name: one with a space makes the embedded broker cut the whole bridge off.
const BridgeProfile devices.ProfileName = "zigbee2mqtt"

func (d *Draft) checkBroker(a devices.Address) *api.Error {
	switch {
	case !d.settings.Embedded:
	case a.Profile == BridgeProfile:
		return api.Refusal(api.CodeInvalid, "profile", "embedded.bridge")
	case strings.ContainsFunc(a.Topic, unicode.IsSpace):
		return api.Refusal(api.CodeInvalid, "topic", "embedded.space", a.Topic)
	}
	return nil
}
