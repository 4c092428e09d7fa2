package devices

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/words"
)

// ProfileName names a kind of device.
type ProfileName string

// Native is the profile of devices that speak tapwheel's own messages.
const Native ProfileName = "native"

// Address is where a device is reached. Where a profile's topics are made from
// the id, Topic is the id.
type Address struct {
	Profile ProfileName `json:"profile"`
	Topic   string      `json:"topic"`
	Channel Channel     `json:"channel,omitempty"`
}

// Profile is how one kind of device is spoken to. It never changes.
type Profile struct {
	Name ProfileName
	// Spec is as it was written, whatever the Channel.
	Spec    Spec
	Channel Channel
	// Timer is nil if its devices have none that the gateway can set.
	Timer    *Timer
	Settings []*Setting
	Metering Metering

	prefix                         string
	topics                         *regexp.Regexp
	command, plug                  pattern
	on, onUntil, off               template
	query, meterQuery, uptimeQuery message
	sources                        []*Source
	channels                       []func() (*Profile, error) // each is compiled when first needed

	readsPresence, readsRestart, readsTimer, readsPress bool
}

// UsesID says the profile's topics are made from the id, so a device has no topic of its own.
func (p *Profile) UsesID() bool { return p.command.variable == varDevice }

// CarriesUntil says that an on tells the device when it ends.
func (p *Profile) CarriesUntil() bool { return p.Spec.OnUntil != "" }

// Announces says that its devices tell when they connect, even if none has
// been heard to since the gateway started.
func (p *Profile) Announces() bool { return p.readsPresence && !p.Spec.PresenceOptional }

// ReadsRestart says that its devices tell when they have restarted, and not only when they connect.
func (p *Profile) ReadsRestart() bool { return p.readsRestart }

// NamesPresses says that its devices tell a press from anything else.
func (p *Profile) NamesPresses() bool { return p.readsPress }

// CheckTopic reports why a device of this profile cannot have a topic.
func (p *Profile) CheckTopic(topic string) error {
	example := func() (said words.Phrase) {
		if p.Spec.TopicExample != "" {
			said = words.Say("topic.example", p.Spec.TopicExample)
		}
		return said
	}
	if topic == "" {
		return words.Say("topic.missing", p.Name, example())
	}
	if err := checkTopicText(topic); err != nil {
		return err
	}
	switch {
	case topic != strings.TrimSpace(topic):
		return words.Say("topic.padded", topic)
	case slices.Contains(p.Spec.GroupTopics, topic):
		return words.Say("topic.shared", topic, p.Name, example())
	case p.Spec.RootLevels != 0 && p.Root(topic) == "":
		return words.Say("topic.shallow", topic, example())
	case p.command.before == "" && strings.HasPrefix(topic+"/", "tapwheel/"):
		return words.Say("topic.gateways", topic)
	case !p.topics.MatchString(topic):
		return words.Say("topic.form", topic, p.Name, example())
	}
	return nil
}

// Root gives the start of a topic that its device shares with a bridge or
// with its own sensors; "" if there is none.
func (p *Profile) Root(topic string) string {
	keep := int(p.Spec.RootLevels)
	if keep < 0 {
		keep += Levels(topic)
	}
	if keep <= 0 || keep >= Levels(topic) {
		return ""
	}
	for range Levels(topic) - keep {
		topic = topic[:strings.LastIndexByte(topic, '/')]
	}
	return topic
}

// CommandTopic is where the device with a topic listens.
func (p *Profile) CommandTopic(topic string) string { return p.command.fill(topic) }

// Payload words a command.
func (p *Profile) Payload(c *Command) []byte {
	switch {
	case c.State != On:
		return p.off.fill(c)
	case p.CarriesUntil() && !c.Until.IsZero():
		return p.onUntil.fill(c)
	}
	return p.on.fill(c)
}

// Query gives the message that asks a device for its state, if there is one.
func (p *Profile) Query(c *Command) (Message, bool) {
	if p.Spec.QueryTopic == "" {
		return Message{}, false
	}
	return p.fill(p.query, c), true
}

// Message is an MQTT message to or from a device.
type Message struct {
	Topic    string
	Payload  []byte
	Retained bool
}

// message is a Message with variables.
type message struct {
	topic   pattern
	payload template
}

func (p *Profile) fill(m message, c *Command) Message {
	topic := c.Topic
	if m.topic.variable == varRoot {
		topic = p.Root(topic)
	}
	return Message{Topic: m.topic.fill(topic), Payload: m.payload.fill(c)}
}

// UpkeepTopics lists the topics on which a device's timer and settings are set, and on which those, its uptime and its power are asked for.
func (p *Profile) UpkeepTopics(topic string) (sets, asks []string) {
	c := &Command{Topic: topic}
	if p.Timer != nil {
		sets = append(sets, p.Timer.Clear(c).Topic)
	}
	if p.Spec.UptimeTopic != "" {
		asks = append(asks, p.fill(p.uptimeQuery, c).Topic)
	}
	if p.Spec.Meter.QueryTopic != "" {
		asks = append(asks, p.fill(p.meterQuery, c).Topic)
	}
	for _, s := range p.Settings {
		sets, asks = append(sets, s.Set(c).Topic), append(asks, s.Ask(c).Topic)
	}
	return sets, asks
}

// Shape is all that a device's subscriptions depend on. Devices of one shape share them.
type Shape struct {
	Profile *Profile
	levels  int
}

// ShapeOf gives the shape of the device with a topic.
func (p *Profile) ShapeOf(topic string) Shape { return Shape{p, Levels(topic)} }

// Filters lists the subscriptions that hear every device of a shape.
func (s Shape) Filters() (filters []string) {
	for _, source := range s.Profile.sources {
		n := s.levels
		if source.FromRoot() {
			n = Levels(s.Profile.Root(pattern{}.filter(n)))
		}
		filters = append(filters, source.topic.filter(n))
	}
	return filters
}

// Match yields each way in which a message could be from a device of this
// profile: the source, and the device's topic or root, unless the source is shared.
func (p *Profile) Match(topic string) iter.Seq2[*Source, string] {
	return func(yield func(*Source, string) bool) {
		for _, source := range p.sources {
			if value, ok := source.topic.match(topic); ok && !yield(source, value) {
				return
			}
		}
	}
}
