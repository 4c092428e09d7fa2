package backstop

import (
	"testing"

	"github.com/tapwheel/tapwheel/internal/simdevice"
)

func TestATasmotaThatCrashesComesBackOff(t *testing.T) {
	withEach(t, "tasmota", 0, func(s *site, p *plug) {
		s.kill()
		if p.Crash(); p.On() {
			s.t.Error("it is on")
		}
	})
}

func TestATasmotaThatOverheatsIsNotSwitchedOnAgain(t *testing.T) {
	withEach(t, "tasmota", 0, func(s *site, p *plug) {
		s.say(p, p.SetFault(simdevice.Overheated))
		s.until("09:00:00")
		s.say(p, p.SetFault(simdevice.NoFault))
		s.until("08:00:00")
		s.shows(p, "off fault")
	})
}
