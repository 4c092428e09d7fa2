package daemon

import (
	"fmt"
	"log/slog"
	"os"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// statusEvery is how often the line in `systemctl status` is brought up to date.
const statusEvery = 3 * time.Second

// supervisor speaks to systemd, and does nothing when there is none.
type supervisor struct {
	log      *slog.Logger
	gateway  *gateway.Gateway
	present  bool
	watchdog time.Duration // 0 if there is none
	fed      time.Time

	status  string
	checked time.Time
}

func newSupervisor(log *slog.Logger, g *gateway.Gateway) *supervisor {
	watchdog, err := systemd.SdWatchdogEnabled(false)
	if err != nil {
		log.Warn("cannot read the watchdog's settings", "error", err)
	}
	return &supervisor{log: log, gateway: g, present: os.Getenv("NOTIFY_SOCKET") != "", watchdog: watchdog}
}

// alive is called by the loop that fires timers, so a stuck loop is restarted.
func (s *supervisor) alive() {
	if s.watchdog > 0 && time.Since(s.fed) >= s.watchdog/4 {
		s.fed = time.Now()
		s.notify(systemd.SdNotifyWatchdog)
	}
	if s.present && time.Since(s.checked) >= statusEvery {
		s.checked = time.Now()
		if status := statusLine(s.gateway.Stats()); status != s.status {
			s.status = status
			s.notify("STATUS=" + status)
		}
	}
}

// statusLine holds no text from outside, so nothing can start a second line.
func statusLine(stats api.Stats) string {
	n, alerts := stats.Devices, stats.Alerts
	line := fmt.Sprintf("devices: %d on, %d off, %d left alone, %d unconfirmed; alerts:", n.WantedOn, n.WantedOff, n.LeftAlone, n.Unconfirmed)
	for _, kind := range api.AlertKinds {
		if alerts[kind] > 0 {
			line += fmt.Sprintf(" %s (%d)", kind, alerts[kind])
		}
	}
	if len(alerts) == 0 {
		line += " none"
	}
	return line
}

func (s *supervisor) notify(state string) {
	if _, err := systemd.SdNotify(false, state); err != nil {
		s.log.Warn("cannot notify systemd", "error", err)
	}
}
