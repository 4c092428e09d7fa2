// Package discovery keeps a table of the plugs that are on the broker and belong
// to no device, and tells which of them a person has pressed.
//
// The only command that it ever gives is off. It reads no clock and does no I/O.
package discovery

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// Site is what a Finder asks of the gateway.
type Site interface {
	// Claims says that a device has the plug, or that it is owed an off.
	Claims(devices.Address) bool
	// Listening gives the gateway's own subscriptions, and how many devices it has.
	Listening() (filters []string, devices int)
}

// Plug is one relay that belongs to no device. Unknown values are null.
type Plug struct {
	Profile   devices.ProfileName `json:"profile"`
	Topic     string              `json:"topic"`
	Channel   *devices.Channel    `json:"channel"`
	Model     *string             `json:"model"`
	Online    bool                `json:"online"`
	PressedAt *time.Time          `json:"pressed_at"`
	// LeftOn says that it was pressed on while a press was awaited, and has not gone off since.
	LeftOn bool `json:"left_on"`
}

// Address is where a device would reach the plug.
func (p Plug) Address() devices.Address {
	return devices.Address{Profile: p.Profile, Topic: p.Topic, Channel: *cmp.Or(p.Channel, new(devices.Channel))}
}

// Listing is the table at an instant.
type Listing struct {
	At time.Time `json:"at"`
	// Plugs has the latest press first.
	Plugs []Plug `json:"plugs"`
	// Full says that more plugs may be on the broker. A press still brings one in.
	Full bool `json:"full"`
}

// Waiting counts the plugs that are online.
func (l Listing) Waiting() (n int) {
	for _, p := range l.Plugs {
		if p.Online {
			n++
		}
	}
	return n
}

// Finder is safe for concurrent use.
type Finder struct {
	site          Site
	wake, pressed chan struct{}
	// shared has the report topics of relays whose unit has others, which a device may have claimed.
	shared atomic.Pointer[map[string]bool]

	mu        sync.Mutex
	profiles  devices.Profiles
	dedicated bool
	// A page that is left open goes on waiting, with nobody to attend it.
	waitingUntil, attendedUntil time.Time
	table
	errands
}

// New gives a Finder that hears nothing until it is configured.
func New(site Site) *Finder {
	f := &Finder{site: site, wake: make(chan struct{}, 1), pressed: make(chan struct{}, 1), errands: newErrands()}
	f.table = table{units: map[devices.Address]*unit{}, byOrders: map[string][]*relay{}}
	f.shared.Store(new(map[string]bool))
	return f
}

// Configure takes the site's profiles, and whether every plug on the broker is the site's own.
func (f *Finder) Configure(profiles devices.Profiles, dedicated bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dedicated = dedicated
	if maps.Equal(f.profiles, profiles) {
		return
	}
	f.profiles, f.begun = profiles, false
	for _, r := range slices.Clone(f.relays) {
		if profile := profiles.For(r.address()); profile == nil {
			f.drop(r)
		} else {
			r.profile = profile
		}
	}
}

// waitingLasts outlives the pause between two calls of a page that is open.
const waitingLasts = 20 * time.Second

// Wait is List for someone who is waiting for a press, and calls again every few seconds.
func (f *Finder) Wait(now time.Time) Listing {
	f.mu.Lock()
	if !now.Before(f.waitingUntil) {
		f.attendedUntil = now.Add(attentionLasts)
	}
	f.waitingUntil = now.Add(waitingLasts)
	f.mu.Unlock()
	return f.List(now)
}

// List gives the table.
func (f *Finder) List(now time.Time) Listing {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.prune(now)
	relays := slices.SortedFunc(slices.Values(f.relays), func(a, b *relay) int {
		return cmp.Or(b.pressed.Compare(a.pressed), cmp.Compare(a.topic, b.topic), cmp.Compare(a.profile.Channel, b.profile.Channel))
	})
	listing := Listing{At: now, Plugs: make([]Plug, len(relays)), Full: f.full()}
	for i, r := range relays {
		listing.Plugs[i] = Plug{
			Profile: r.profile.Name, Topic: r.topic, Channel: orNil(r.profile.Channel), Model: orNil(r.unit.model),
			Online: r.unit.presence == devices.Online, LeftOn: r.leftOn,
		}
		if !r.pressed.IsZero() {
			listing.Plugs[i].PressedAt = new(r.pressed)
		}
	}
	return listing
}

func orNil[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
