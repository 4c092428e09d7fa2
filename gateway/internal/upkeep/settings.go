package upkeep

import (
	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
)

// settingTries is how often settings are asked for or set, unless a timer waits
// for one. Many plugs lack one, such as a meter's.
const settingTries = 4

// settings is what a plug has said of them since it last started.
type settings struct {
	tries                 backoff
	right, wrong, exposed devices.SettingSet
	// tried has been set since it was last asked for. To set it again waits for the back-off.
	tried devices.SettingSet
}

func (s *settings) forget() { *s = settings{exposed: s.exposed} }

func (s *settings) hear(r devices.SettingsReading) {
	if r.Listed && r.Exposed != s.exposed {
		s.exposed, s.tries = r.Exposed, backoff{}
	}
	if s.right&r.Wrong != 0 { // someone has changed it
		s.tries = backoff{}
	}
	s.right, s.wrong = s.right&^r.Wrong|r.Right, s.wrong&^r.Right|r.Wrong
}

// open gives the settings that are still pursued.
func (s *settings) open(p *devices.Profile, timerWaits bool) (open devices.SettingSet) {
	for _, setting := range p.Settings {
		if !setting.Optional() || s.exposed&setting.Bit != 0 {
			open |= setting.Bit &^ s.right
		}
	}
	switch {
	case s.tries.count < settingTries:
		return open
	case timerWaits:
		return open & p.Timer.Needs
	}
	return 0
}

func (p *Plug) settingsDue(f Facts) clock.Instant {
	s := &p.settings
	switch open := s.open(f.Profile, p.timer.goal == running && f.Profile.Timer != nil); {
	case !f.Backstop.Enabled || f.Gone || open == 0 || !reachable(f.Relay):
		return clock.Never
	case s.wrong&open&^s.tried != 0:
		return 0
	}
	return s.tries.next
}

func (s *settings) next(f Facts, c *devices.Command) (messages []devices.Message) {
	open, retry := s.open(f.Profile, f.Profile.Timer != nil), s.tries.next <= f.Clock.Uptime
	for _, setting := range f.Profile.Settings {
		switch bit := setting.Bit & open; {
		case s.wrong&bit != 0 && (retry || s.tried&bit == 0):
			s.wrong, s.tried = s.wrong&^bit, s.tried|bit
			messages = append(messages, setting.Set(c))
		case bit != 0 && retry:
			s.tried &^= bit
			messages = append(messages, setting.Ask(c))
		}
	}
	if retry {
		s.tries.tried(f)
	}
	return messages
}
