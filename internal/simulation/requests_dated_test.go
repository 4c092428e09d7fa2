package simulation

import "time"

// sometimesDated ties a window to dates of the week. No season ends for longer than the model looks ahead.
func (w *world) sometimesDated(win window) window {
	date := func() time.Time { return w.epoch.Truncate(day).AddDate(0, 0, w.rand.IntN(calendarReach-5)) }
	switch first := date(); w.rand.IntN(9) {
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
