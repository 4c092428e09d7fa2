package simulation

import (
	"math/rand/v2"
	"time"
)

// sometimesDated ties a window to dates of the week. No season ends for longer than the model looks ahead.
func (w *world) sometimesDated(win window) window {
	random := rand.New(rand.NewPCG(uint64(win.on), uint64(win.off)))
	first := w.epoch.Truncate(day).AddDate(0, 0, random.IntN(calendarReach-5))
	switch random.IntN(10) {
	case 0:
		win.days, win.date = "", first.Format(time.DateOnly)
	case 1:
		win.from = first.Format(time.DateOnly)
	case 2:
		win.to = first.Format(time.DateOnly)
	case 3:
		win.from, win.to = first.AddDate(0, 0, 3).Format("01-02"), first.Format("01-02")
	case 4:
		win.daysOff = true
	}
	return win
}

func spellWindow(win window) object {
	body := object{"on": clockText(win.on), "off": clockText(win.off)}
	for key, text := range map[string]string{"days": win.days, "from": win.from, "to": win.to} {
		if text != "" {
			body[key] = text
		}
	}
	if win.date != "" {
		body["dates"] = []string{win.date}
	}
	if win.daysOff {
		body["when"] = "days_off"
	}
	return body
}
