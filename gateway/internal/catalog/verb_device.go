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
	exists := d.peek(s.Device) != nil
	row := d.deviceOrNew(s.Device)
	before := row.Device
	for _, field := range devices.Fields {
		if text, given := s.Details[field.Key]; given {
			if err := field.Set(&row.Details, text); err != nil {
				return api.Refuse(api.CodeInvalid, string(field.Key), words.Of(err))
			}
		}
	}
	if has(s, devices.KeyProfile) || has(s, devices.KeyTopic) || has(s, devices.KeyChannel) {
		var err *api.Error
		if row.Address, err = address(s, d.settings.Profiles, before.Address, row.Address); err != nil {
			return err
		}
	}
	if applies, err := d.admit(store.DetailsOf(s.Device), s.Revision, exists && row.Device == before); !applies {
		return err
	}
	if row.Address != before.Address {
		if err := d.checkLeaving(row); err != nil && !d.Returns(before.Address, row.Address) {
			return err
		}
		if err := d.checkBroker(row.Address); err != nil {
			return err
		}
		if exists { // a press on was meant for the plug that it leaves
			if d.endPressOn(row.ID); row.Hold.Is(devices.On) {
				d.endHold(row)
			}
		}
	}
	if row.Group != before.Group && namedBy(d.groupSchedule(row.Group)) == nil {
		d.keepCalendars(row, d.groupSchedule(before.Group))
	}
	d.warnOfDevice(s, before, row, exists)
	d.setDevice(s.Device, row)
	if s.Adopted {
		d.adopt(row)
	}
	entry := store.Entry{Kind: api.EntryDevice, Device: s.Device, Detail: differences(before, row.Device)}
	if before.Group != row.Group {
		entry.FormerGroup = new(before.Group)
	}
	d.changed(entry)
	return nil
}

// differences lists the details that have changed, as they are now.
func differences(old, now store.Device) words.Phrase {
	list := make([]words.Phrase, 0, len(devices.Fields))
	for _, field := range devices.Fields {
		if is := field.Get(&now.Details); is != field.Get(&old.Details) {
			list = append(list, words.Say("detail."+words.Kind(field.Key), is))
		}
	}
	return words.Join("list.semicolon", list)
}

func has(s api.SetDevice, key devices.Key) bool {
	_, given := s.Details[key]
	return given
}

// address checks the address that a change gives, and fills in what it implies.
func address(s api.SetDevice, profiles devices.Profiles, before, a devices.Address) (devices.Address, *api.Error) {
	if old := profiles[before.Profile]; old != nil && old.UsesID() {
		a.Topic = s.Details[devices.KeyTopic]
	}
	a.Profile = cmp.Or(a.Profile, devices.Native)
	profile := profiles[a.Profile]
	switch {
	case profile == nil:
		names := words.Join("list.comma", profiles.Names())
		return a, api.Refusal(api.CodeInvalid, "profile", "profile.missing", a.Profile, names)
	case !profile.UsesID():
		if err := profile.CheckTopic(a.Topic); err != nil {
			return a, api.Refuse(api.CodeInvalid, "topic", words.Of(err))
		}
	case s.Details[devices.KeyTopic] != "":
		return a, api.Refusal(api.CodeInvalid, "topic", "topic.unwanted", a.Profile)
	case a.Profile == before.Profile:
		a.Topic = before.Topic // a device that a restore named keeps its plug
	default:
		a.Topic = string(s.Device)
	}
	if profile.Spec.Channels == nil && !has(s, devices.KeyChannel) {
		a.Channel = 0 // it was the former profile's
	}
	if err := profile.CheckChannel(a.Channel); err != nil {
		return a, api.Refuse(api.CodeInvalid, "channel", words.Of(err))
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
