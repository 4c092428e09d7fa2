package discovery

import (
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/wake"
)

const (
	// Beyond largeSite devices, announcements are not asked for: each claimed plug would send one too.
	largeSite = 5000
	// maxErrands bounds one connection's subscriptions, and the questions that wait.
	maxErrands = 4 * MaxPlugs
)

// Errands is what to do on the broker, in this order.
type Errands struct {
	Subscribe []string
	Publish   []devices.Message
}

// errands is the state of one connection.
type errands struct {
	// begun says that the subscriptions that every connection needs have been given.
	begun      bool
	large      bool
	variants   map[devices.ProfileName][]*devices.Profile
	subscribed map[string]bool
	followed   map[devices.Shape]bool
	sentOff    map[string]time.Time // by topic and payload
	next       Errands
	reshare    bool

	askedShellies bool
}

func newErrands() errands {
	return errands{subscribed: map[string]bool{}, followed: map[devices.Shape]bool{}, sentOff: map[string]time.Time{}}
}

// Connected starts a connection, before it carries any message.
func (f *Finder) Connected(now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.errands = newErrands()
	f.reshare = true
	for _, r := range f.relays {
		r.state = devices.None
	}
	f.begin(now)
}

// Wake tells that Next may have something.
func (f *Finder) Wake() <-chan struct{} { return f.wake }

func (f *Finder) stir() { wake.Raise(f.wake) }

// Next gives what is due. It is to be called on Wake, and every second while Busy.
func (f *Finder) Next(now time.Time) Errands {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.begun {
		f.begin(now)
	}
	if f.reshare {
		f.share()
	}
	next := f.next
	f.next = Errands{}
	next.Publish = append(next.Publish, f.dueOffs(now)...)
	if len(next.Subscribe) > 0 {
		// To subscribe again would replay the retained messages of every device.
		has, _ := f.site.Listening()
		next.Subscribe = slices.DeleteFunc(next.Subscribe, func(filter string) bool { return slices.Contains(has, filter) })
	}
	return next
}

// begin listens for each profile's usual plugs. It uses the filters that the gateway
// would, because a broker delivers once for each different filter that matches.
func (f *Finder) begin(now time.Time) {
	_, size := f.site.Listening()
	f.begun, f.large = true, size > largeSite
	f.variants = map[devices.ProfileName][]*devices.Profile{}
	for name, p := range f.profiles {
		f.variants[name] = []*devices.Profile{p}
		if second := p.For(2); second != nil && second.Plug("x") != p.Plug("x") {
			f.variants[name] = p.Variants()
		}
		for _, filter := range p.ShapeOf(example(p)).Filters() {
			if (!p.Spec.Zigbee2MQTT || strings.HasSuffix(filter, devices.BridgeList)) && !f.doubles(p, filter) {
				f.subscribe(filter)
			}
		}
	}
	if !f.large {
		f.subscribe(Announcements...)
	}
	for _, r := range f.relays {
		f.subscribe(r.orders)
		f.approach(now, r.profile, r.topic)
	}
}

// doubles says that a filter would bring another profile's reports a second time.
func (f *Finder) doubles(own *devices.Profile, filter string) bool {
	covers := func(other string) bool {
		return other != filter && slices.EqualFunc(strings.Split(filter, "/"), strings.Split(other, "/"), func(a, b string) bool { return a == "+" || a == b })
	}
	for _, p := range f.profiles {
		if p != own && slices.ContainsFunc(p.ShapeOf(example(p)).Filters(), covers) {
			return true
		}
	}
	return false
}

func (f *Finder) subscribe(filters ...string) {
	for _, filter := range filters {
		if !f.subscribed[filter] && len(f.subscribed) < maxErrands {
			f.subscribed[filter], f.next.Subscribe = true, append(f.next.Subscribe, filter)
			f.stir()
		}
	}
}

// follow listens to every relay that a unit with this topic could have.
func (f *Finder) follow(p *devices.Profile, topic string) {
	for _, variant := range f.variants[p.Name] {
		if shape := variant.ShapeOf(topic); !f.followed[shape] {
			f.followed[shape] = true
			f.subscribe(shape.Filters()...)
		}
	}
}

// approach asks for a state, which shows that there is a relay, and what a press would change.
func (f *Finder) approach(now time.Time, p *devices.Profile, topic string) {
	u, r := f.units[unitName(p, topic)], f.find(p, topic)
	if u == nil || !fits(p, topic) {
		return
	}
	f.follow(p, topic)
	if !askable(p) || (r != nil && r.state != devices.None) || f.site.Claims(devices.Address{Profile: p.Name, Topic: topic, Channel: p.Channel}) {
		return
	}
	u.greeting = now.Add(greetingLasts)
	query, _ := p.Query(&devices.Command{Device: devices.ID(topic), Topic: topic, At: now})
	f.ask(query)
	if (p.Name == shelly1 || p.Name == shelly2) && u.model == "" && !f.askedShellies && !f.large {
		f.askedShellies = true
		f.ask(devices.Message{Topic: askShellies, Payload: []byte("announce")})
	}
}

func (f *Finder) ask(m devices.Message) {
	if len(f.next.Publish) < maxErrands {
		f.next.Publish = append(f.next.Publish, m)
		f.stir()
	}
}

// share renews what Concerns reads.
func (f *Finder) share() {
	topics := map[string]bool{}
	for _, r := range f.relays {
		if r.profile.Channel == 0 {
			continue
		}
		wildcards := strings.Repeat("+/", devices.Levels(r.topic)-1) + "+"
		for _, filter := range r.profile.ShapeOf(r.topic).Filters() {
			topics[strings.Replace(filter, wildcards, r.topic, 1)] = true
		}
	}
	f.reshare = false
	f.shared.Store(&topics)
}
