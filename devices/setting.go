package devices

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// maxSettings is the size of a SettingSet.
const maxSettings = 8

// SettingSpec is a stored setting of a device, which is read, and set only if it is wrong.
type SettingSpec struct {
	Topic string `toml:"topic" example:"'acme/{topic}/config'"`
	Set   string `toml:"set" example:"'boot=off'"`
	// AskTopic is Topic by default.
	AskTopic string `toml:"ask_topic" example:"'acme/{topic}/get'"`
	Ask      string `toml:"ask" example:"'boot'"`
	// Topics and Keys find the answer, as in a read.
	Topics Words `toml:"topics" example:"['acme/{topic}/report']"`
	Keys   Words `toml:"keys" example:"['boot']"`
	// One of Right and Wrong lists its values, and the other has all the rest.
	Right Words `toml:"right" example:"['off']"`
	Wrong Words `toml:"wrong" example:"['last']"`
	// Exposes keeps it to the devices that Zigbee2MQTT lists with such a type and property.
	Exposes string `toml:"exposes" example:"'enum power_on_behavior'"`
}

// SettingSet holds some of one profile's settings, a bit for each.
type SettingSet uint8

// SettingsReading is what one message says of a device's settings.
type SettingsReading struct {
	Right, Wrong SettingSet
	// Exposed is those of the Optional ones that the device has, if it is Listed.
	Exposed SettingSet
	Listed  bool
}

// Setting is a compiled SettingSpec.
type Setting struct {
	Bit SettingSet

	name, exposes string
	profile       *Profile
	ask, set      message
	right, wrong  Words
}

// Optional says that only the devices which are said to expose it have it.
func (s *Setting) Optional() bool { return s.exposes != "" }

// Ask gives the message that reads it.
func (s *Setting) Ask(c *Command) Message { return s.profile.fill(s.ask, c) }

// Set gives the message that puts it right.
func (s *Setting) Set(c *Command) Message { return s.profile.fill(s.set, c) }

func (s *Setting) interpret(word string, into *SettingsReading) {
	if hasWord(s.right, word) || (len(s.right) == 0 && !hasWord(s.wrong, word)) {
		into.Right |= s.Bit
	} else {
		into.Wrong |= s.Bit
	}
}

func (p *Profile) compileSettings(specs map[string]SettingSpec) error {
	if len(specs) > maxSettings {
		return fmt.Errorf(": there are %d; keep at most %d", len(specs), maxSettings)
	}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		if err := p.compileSetting(name, specs[name]); err != nil {
			return fmt.Errorf(".%s.%w", name, err)
		}
	}
	return nil
}

func (p *Profile) compileSetting(name string, spec SettingSpec) (err error) {
	s := &Setting{Bit: 1 << len(p.Settings), name: name, exposes: p.Channel.fill(spec.Exposes), profile: p, right: spec.Right, wrong: spec.Wrong}
	switch {
	case spec.Set == "":
		return errors.New("set: is missing; give the payload that puts it right")
	case (len(spec.Right) == 0) == (len(spec.Wrong) == 0):
		return errors.New("right: give either right or wrong")
	case s.Optional() && !p.Spec.Zigbee2MQTT:
		return errors.New("exposes: needs zigbee2mqtt = true; set that, or remove it")
	}
	if s.set, err = p.compileMessage("topic", spec.Topic, "set", spec.Set); err != nil {
		return err
	}
	if s.ask, err = p.compileMessage("ask_topic", cmp.Or(spec.AskTopic, spec.Topic), "ask", spec.Ask); err != nil {
		return err
	}
	p.Settings = append(p.Settings, s)
	return p.compileRead(read{name: name, ReadSpec: ReadSpec{Topics: spec.Topics, Keys: spec.Keys}, setting: s})
}
