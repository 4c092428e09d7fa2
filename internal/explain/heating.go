package explain

import (
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/words"
)

// Length gives a duration in minutes, or in seconds if it is short.
func Length(d time.Duration) words.Phrase {
	if d < 2*time.Minute {
		return words.Say("length.seconds", int(d.Seconds()))
	}
	return words.Say("length.minutes", int(d.Round(time.Minute).Minutes()))
}

func (y why) warmup(o api.Opinion) words.Phrase {
	length := Length(time.Duration(o.Basis.Seconds) * time.Second)
	basis := words.Say("why.warmup.default", length)
	switch o.Basis.Source {
	case api.WarmupSet:
		basis = words.Say("why.warmup.set", length)
	case api.WarmupLearnt:
		basis = words.Say("why.warmup.learnt", length, y.day(o.Basis.At))
	case api.WarmupDefault:
	}
	return clauses(words.Say("why.warmup", y.when(o.Until)), basis)
}

// day names a past date as a person would.
func (y why) day(t time.Time) words.Phrase {
	date := t.Format(time.DateOnly)
	for ago := range 8 {
		switch {
		case y.At.AddDate(0, 0, -ago).Format(time.DateOnly) != date:
		case ago == 0:
			return words.Say("day.today")
		case ago == 1:
			return words.Say("day.yesterday")
		default:
			return words.Say("day.last." + words.Kind(strings.ToLower(t.Format("Mon"))))
		}
	}
	return words.Say("day.on", date)
}

func waiting(w *api.Wait) words.Phrase {
	if w.Watts > w.MaxWatts {
		return words.Say("late.too_large", w.Watts, w.Circuit, w.MaxWatts)
	}
	var paused, ahead words.Phrase
	if w.Paused {
		paused = words.Say("why.paused")
	}
	if w.Ahead > 0 {
		ahead = words.Say("why.ahead", w.Ahead)
	}
	return clauses(paused, words.Say("why.budget", w.Watts, w.Circuit, w.Used, w.MaxWatts, aside(words.Join("list.comma", w.Heating))), ahead)
}
