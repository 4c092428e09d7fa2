package devices

import (
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

// DefaultEarliest is the longest that a device starts before its window, on a site that sets none.
const DefaultEarliest = 4 * time.Hour

// Warmup is how long a heater is said to take to get hot; the zero value leaves that to be learnt. As text it is such as "40m".
type Warmup struct{ Seconds uint32 }

// Duration is 0 if it is to be learnt.
func (w Warmup) Duration() time.Duration { return time.Duration(w.Seconds) * time.Second }

func (w Warmup) String() string {
	if w.Seconds == 0 {
		return ""
	}
	text := w.Duration().String()
	for _, unit := range [...]string{"m0s", "h0m"} {
		if strings.HasSuffix(text, unit) {
			text = text[:len(text)-2]
		}
	}
	return text
}

// MarshalText writes what String gives.
func (w Warmup) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText takes from a second to a day, in whole seconds, or nothing.
func (w *Warmup) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if len(text) > 0 && (err != nil || d < time.Second || d > 24*time.Hour) {
		return words.Say("device.warmup", string(text[:min(len(text), MaxNameLength)]))
	}
	w.Seconds = uint32(d.Round(time.Second).Seconds())
	return nil
}
