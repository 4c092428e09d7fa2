package devices

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/tapwheel/tapwheel/words"
)

// Channel numbers the relays of a unit from 1. Zero is a device with no
// channel: the first relay, with the readings of the whole unit.
type Channel uint8

// MaxChannel is the highest channel of any profile.
const MaxChannel = 32

// ChannelsSpec says how many relays a unit may have, and what is different for
// a device that has a channel. Reads and settings replace those of the same name.
type ChannelsSpec struct {
	Count        int64  `toml:"count" example:"2"`
	CommandTopic string `toml:"command_topic" example:"'acme/{topic}/set{channel}'"`
	On           string `toml:"on" example:"'ON {channel}'"`
	Off          string `toml:"off" example:"'OFF {channel}'"`
	QueryTopic   string `toml:"query_topic" example:"'acme/{topic}/get{channel}'"`
	Query        string `toml:"query" example:"'state {channel}'"`

	Reads    map[string]ReadSpec    `toml:"reads"`
	Settings map[string]SettingSpec `toml:"settings"`
}

func getChannel(d *Details) string {
	if d.Channel == 0 {
		return ""
	}
	return strconv.Itoa(int(d.Channel))
}

// setChannel refuses 0, by which a Shelly's owner would mean the first relay, and so by 1 the second.
func setChannel(d *Details, text string) error {
	n, err := strconv.ParseFloat(text, 64)
	if valid := err == nil && n >= 1 && n <= MaxChannel && n == math.Trunc(n); !valid && text != "" {
		return words.Say("channel.number", MaxChannel, fmt.Sprintf("%.20s", text))
	}
	d.Channel = Channel(n)
	return nil
}

func (c Channel) fill(text string) string {
	n := int(max(1, c))
	return strings.ReplaceAll(strings.ReplaceAll(text, string(varChannel), strconv.Itoa(n)), string(varIndex), strconv.Itoa(n-1))
}

func (s Spec) forChannel(channel Channel) Spec {
	c := s.Channels
	if channel == 0 || c == nil {
		return s
	}
	s.CommandTopic, s.On, s.Off = cmp.Or(c.CommandTopic, s.CommandTopic), cmp.Or(c.On, s.On), cmp.Or(c.Off, s.Off)
	s.QueryTopic, s.Query = cmp.Or(c.QueryTopic, s.QueryTopic), cmp.Or(c.Query, s.Query)
	s.Reads, s.Settings = overlaid(s.Reads, c.Reads), overlaid(s.Settings, c.Settings)
	if c.On != "" {
		s.OnUntil = "" // it would name another relay
	}
	return s
}

func overlaid[V any](under, over map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}

// Plug names the relay that an address reaches, by its own command topic if it has one.
// Two profiles may reach one plug.
func (s Spec) Plug(prefix string, a Address) string {
	at := func(channel Channel) string { return s.Destination(prefix, Address{Topic: a.Topic, Channel: channel}) }
	if a.Channel > 1 && a.Channel <= s.lastChannel() && at(a.Channel) != at(1) {
		return at(a.Channel)
	}
	for later := Channel(2); a.Channel == 1 && later <= s.lastChannel(); later++ {
		if at(later) == at(0) { // so the plain topic need not be the first relay's
			return at(1)
		}
	}
	return s.numbered(prefix, a)
}

// addsNumber says that a channel's topic is the plain one with its number in it, so that the first is
// the plain one's relay. Otherwise it may not be: a profile can inherit one topic and replace the other.
func (s Spec) addsNumber() bool {
	return s.Channels != nil && strings.NewReplacer(string(varChannel), "", string(varIndex), "").Replace(s.Channels.CommandTopic) == s.CommandTopic
}

// numbered gives the first relay's command topic, and the number of a later one. A database may know any channel by it.
func (s Spec) numbered(prefix string, a Address) string {
	name := strings.ReplaceAll(Channel(1).fill(s.CommandTopic), string(varPrefix), prefix)
	name = strings.ReplaceAll(strings.ReplaceAll(name, string(varDevice), a.Topic), string(varTopic), a.Topic)
	if a.Channel <= 1 {
		return name
	}
	own := s.forChannel(a.Channel)
	if command := own.CommandTopic + own.On; a.Channel.fill(command) == command {
		return name // the topic alone names the relay
	}
	return fmt.Sprintf("%s#%d", name, a.Channel)
}

// Unreachable stands for the plug of an address that has no profile. No topic has such a name.
func (a Address) Unreachable() string {
	return strings.TrimSuffix(fmt.Sprintf("#%s/%s#%d", a.Profile, a.Topic, a.Channel), "#0")
}

// IsUnreachable says that a name is one that [Address.Unreachable] gives.
func IsUnreachable(name string) bool { return strings.HasPrefix(name, "#") }

// Plug is [Spec.Plug] for a device of this profile and channel.
func (p *Profile) Plug(topic string) string { return p.plug.fill(topic) }

// Reaches says that s sends the commands of every device of an older spec where that did.
func (s Spec) Reaches(prefix string, old Spec, oldPrefix string) bool {
	for _, a := range old.addresses() {
		if s.Destination(prefix, a) != old.Destination(oldPrefix, a) {
			return false
		}
	}
	return true
}

// Destination is the topic to which an address's commands go; empty if there is no such channel.
func (s Spec) Destination(prefix string, a Address) string {
	topic := s.CommandTopic
	if a.Channel > s.lastChannel() {
		return ""
	} else if a.Channel > 0 {
		topic = cmp.Or(s.Channels.CommandTopic, topic)
	}
	return Spec{CommandTopic: a.Channel.fill(topic)}.Plug(prefix, Address{Topic: a.Topic})
}

func (s Spec) lastChannel() Channel {
	if s.Channels == nil {
		return 0
	}
	return Channel(min(s.Channels.Count, MaxChannel))
}

// addresses gives one for each channel, and for none, with a wildcard for its topic.
func (s Spec) addresses() (all []Address) {
	for channel := range s.lastChannel() + 1 {
		all = append(all, Address{Topic: "+", Channel: channel})
	}
	return all
}

func (p *Profile) compileChannels() error {
	if p.Spec.Channels == nil {
		return nil
	}
	count := p.Spec.Channels.Count
	if count < 2 || count > MaxChannel {
		return fmt.Errorf("count: is %d; give the most relays that a unit has, from 2 to %d", count, MaxChannel)
	}
	for channel := range Channel(count) {
		p.channels = append(p.channels, sync.OnceValues(func() (*Profile, error) { return compile(p.Name, p.prefix, p.Spec, channel+1) }))
	}
	// Later channels differ from the second only in their digits.
	_, errFirst := p.channels[0]()
	_, errSecond := p.channels[1]()
	return cmp.Or(errFirst, errSecond)
}

// For gives the profile of the devices that have a channel; nil if there is no
// such channel, or p is nil.
func (p *Profile) For(channel Channel) *Profile {
	if p == nil || channel == 0 {
		return p
	}
	if int(channel) > len(p.channels) {
		return nil
	}
	variant, _ := p.channels[channel-1]() // nil on an error
	return variant
}

// For gives the profile that speaks to an address; nil if there is none.
func (p Profiles) For(a Address) *Profile { return p[a.Profile].For(a.Channel) }

// Variants lists the profile, and then that of each channel.
func (p *Profile) Variants() []*Profile {
	variants := []*Profile{p}
	for i := range Channel(len(p.channels)) {
		if variant := p.For(i + 1); variant != nil {
			variants = append(variants, variant)
		}
	}
	return variants
}

// CheckChannel reports why a device of this profile cannot have a channel.
func (p *Profile) CheckChannel(channel Channel) error {
	switch {
	case p.For(channel) != nil:
		return nil
	case len(p.channels) == 0:
		return words.Say("channel.none", p.Name)
	}
	return words.Say("channel.range", p.Name, len(p.channels), int(channel))
}
