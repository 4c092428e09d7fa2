package gateway

import (
	"fmt"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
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
	d.setDevice(s.Device, row)
	d.changed(store.Entry{Kind: EntryDevice, Device: s.Device, Detail: differences(before, row.Device)})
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
		names := strings.ReplaceAll(strings.Trim(fmt.Sprint(profiles.Names()), "[]"), " ", ", ")
		return a, Errorf(CodeInvalid, "profile", "there is no profile %q; use one of %s", a.Profile, names)
	case !profile.UsesID():
		assign(&a.Topic, s.Topic)
		if err := profile.CheckTopic(a.Topic); err != nil {
			return a, Errorf(CodeInvalid, "topic", "%v", err)
		}
	case s.Topic != nil && *s.Topic != "":
		return a, Errorf(CodeInvalid, "topic", "a %s device's topics come from its id; leave topic out, or give its profile too", a.Profile)
	default:
		a.Topic = string(s.Device)
	}
	return a, nil
}
