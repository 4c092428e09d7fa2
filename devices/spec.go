package devices

import (
	_ "embed" // for the built-in profiles
	"fmt"
	"maps"
	"slices"

	"github.com/BurntSushi/toml"
)

// Spec is a profile as it is written in TOML, under [profiles.NAME].
type Spec struct {
	// Extends names a built-in profile to start from, and Without the parts of it
	// to leave out. Decoding applies both, so a Spec always stands alone.
	Extends string `toml:"extends" example:"'tasmota'" json:"-"`
	Without Words  `toml:"without" example:"['timer']" json:"-"`

	TopicExample string `toml:"topic_example" example:"'A1B2C3'"`
	// GroupTopics reach many devices at once, so no device may have one.
	GroupTopics Words `toml:"group_topics" example:"['all']"`
	// TopicPattern is a regular expression that a device's whole topic must match.
	TopicPattern string `toml:"topic_pattern" example:"'[0-9A-F]+'"`
	// RootLevels makes {root} the first so many levels of a device's topic or,
	// if negative, all but the last so many.
	RootLevels int64 `toml:"root_levels" example:"1"`
	// SenderKeys find a device's topic in a message on a topic that all of them share.
	SenderKeys Words `toml:"sender_keys" example:"['sn']" json:",omitempty"`

	CommandTopic string `toml:"command_topic" example:"'acme/{topic}/set'"`
	On           string `toml:"on" example:"'ON'"`
	// OnUntil replaces On when the end of the on is known.
	OnUntil    string `toml:"on_until" example:"'ON {seconds}'"`
	Off        string `toml:"off" example:"'OFF'"`
	QueryTopic string `toml:"query_topic" example:"'acme/{topic}/get'"`
	Query      string `toml:"query" example:"'state'"`
	// UptimeTopic and UptimeQuery ask for the uptime, and with or after it the state.
	UptimeTopic string `toml:"uptime_topic" json:",omitempty" example:"'acme/{topic}/get'"`
	UptimeQuery string `toml:"uptime_query" json:",omitempty" example:"'info'"`
	// SilentIfUnchanged says that a command which changes nothing gets no answer.
	SilentIfUnchanged bool `toml:"silent_if_unchanged" example:"true"`
	// PresenceOptional says that some devices of this kind never say they are online.
	PresenceOptional bool `toml:"presence_optional" example:"true"`
	// ReportsAtStart says that a device which has restarted says so, or gives its
	// state, as it connects. Connecting alone is then no fall to off.
	ReportsAtStart bool `toml:"reports_at_start" example:"true"`
	// Zigbee2MQTT also reads that bridge's list of devices, and its events.
	Zigbee2MQTT bool `toml:"zigbee2mqtt" example:"true"`

	Reads    map[string]ReadSpec    `toml:"reads"`
	Meter    MeterSpec              `toml:"meter" json:",omitzero"`
	Timer    *TimerSpec             `toml:"timer" json:",omitempty"`
	Settings map[string]SettingSpec `toml:"settings" json:",omitempty"`
	Channels *ChannelsSpec          `toml:"channels" json:",omitempty"`
	Samples  map[string]SampleSpec  `toml:"samples"`
}

// ReadSpec says where one value sits in a device's messages, and what it means.
type ReadSpec struct {
	Topics Words `toml:"topics" example:"['acme/{topic}/report']"`
	// Keys are dotted paths into JSON, tried in turn. "" is the whole payload.
	Keys Words `toml:"keys" example:"['data.relay']"`
	// OnlyWith keeps the read to messages that have each of these keys, or KEY=VALUE.
	OnlyWith Words `toml:"only_with" json:",omitempty" example:"['unit=C']"`

	On      Words `toml:"on" example:"['1']"`
	Off     Words `toml:"off" example:"['0']"`
	Online  Words `toml:"online" example:"['true']"`
	Offline Words `toml:"offline" example:"['false']"`
	// Bridge makes Online and Offline those of a bridge in front of the device.
	Bridge bool  `toml:"bridge" example:"true"`
	Fault  Words `toml:"fault" example:"['overheat']"`
	// FaultIfPresent makes any value a fault.
	FaultIfPresent bool `toml:"fault_if_present" example:"true"`
	// FaultAbove, unless 0, makes a higher number a fault.
	FaultAbove int64 `toml:"fault_above" json:",omitzero" example:"90"`
	// NoFault is the exceptions to FaultIfPresent.
	NoFault Words  `toml:"no_fault" example:"['none']"`
	Unit    string `toml:"unit" example:"'W'"`

	// Press and NotAPress say what made the last switching.
	Press     Words `toml:"press" example:"['button']"`
	NotAPress Words `toml:"not_a_press" example:"['timer']"`
	// Restart makes any value say that the device has restarted.
	Restart bool `toml:"restart" example:"true"`
	// Uptime makes the value the seconds since it did.
	Uptime bool `toml:"uptime" json:",omitzero" example:"true"`

	// Timer makes the value one of the timerFields.
	Timer        string `toml:"timer" example:"'left'"`
	TimerCleared Words  `toml:"timer_cleared" example:"['0']"`
	// TimerStored says that the length was taken. If no timer then runs, the on is repeated once.
	TimerStored Words `toml:"timer_stored" example:"['saved']"`

	// FirstRelay keeps the read from devices whose channel is above 1.
	FirstRelay bool `toml:"first_relay" example:"true"`
}

// SampleSpec is a message, and what the profile must take it to mean.
type SampleSpec struct {
	Topic   string `toml:"topic" example:"'acme/{topic}/report'"`
	Payload string `toml:"payload" example:"'ON'"`
	Means   string `toml:"means" example:"'on, 1500 W'"`
	Channel int64  `toml:"channel" example:"2"`
}

// Words is a list of strings. In TOML, one string may stand for a list of one.
type Words []string

// UnmarshalTOML reads either form.
func (w *Words) UnmarshalTOML(value any) error {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	*w = Words{}
	for _, item := range items {
		*w = append(*w, fmt.Sprint(item))
	}
	return nil
}

//go:embed profiles.toml
var builtInText string

// Profiles is every profile of one gateway.
type Profiles map[ProfileName]*Profile

// LoadProfiles compiles the built-in profiles and a site's own, and checks each
// against its samples. prefix is the start of the gateway's own topics.
func LoadProfiles(prefix string, own map[string]Spec) (Profiles, error) {
	var file struct{ Profiles map[string]plainSpec }
	if _, err := toml.Decode(builtInText, &file); err != nil {
		return nil, err
	}
	specs := map[string]Spec{}
	for name, spec := range file.Profiles {
		specs[name] = Spec(spec)
	}
	maps.Copy(specs, own)
	profiles := Profiles{}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		_, isOwn := own[name]
		if _, isBuiltIn := file.Profiles[name]; isOwn && isBuiltIn {
			return nil, fmt.Errorf("profiles.%s: is built in; give yours another name", name)
		}
		if err := CheckName(name); err != nil {
			return nil, fmt.Errorf("profiles: the name %w", err)
		}
		profile, err := Compile(ProfileName(name), prefix, specs[name])
		if err != nil {
			return nil, fmt.Errorf("profiles.%s.%w", name, err)
		}
		profiles[profile.Name] = profile
	}
	return profiles, nil
}

// Names lists the profiles in order.
func (p Profiles) Names() []ProfileName { return slices.Sorted(maps.Keys(p)) }
