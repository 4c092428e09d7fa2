package daemon

import (
	"log/slog"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
)

// service speaks to systemd, and does nothing when there is none.
type service struct {
	log      *slog.Logger
	watchdog time.Duration // 0 if there is none
	fed      time.Time
}

func newService(log *slog.Logger) *service {
	watchdog, err := systemd.SdWatchdogEnabled(false)
	if err != nil {
		log.Warn("cannot read the watchdog's settings", "error", err)
	}
	return &service{log: log, watchdog: watchdog}
}

func (s *service) ready()    { s.notify(systemd.SdNotifyReady) }
func (s *service) stopping() { s.notify(systemd.SdNotifyStopping) }

// alive is called by the loop that fires timers, so a stuck loop is restarted.
func (s *service) alive() {
	if s.watchdog > 0 && time.Since(s.fed) >= s.watchdog/4 {
		s.fed = time.Now()
		s.notify(systemd.SdNotifyWatchdog)
	}
}

func (s *service) notify(state string) {
	if _, err := systemd.SdNotify(false, state); err != nil {
		s.log.Warn("cannot notify systemd", "error", err)
	}
}
