package explain

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/words"
)

// namedDevices is the most that one line calls by name.
const namedDevices = 8

// EffectsIn words what a change would do at once: a line for each outcome, with the devices that it befalls.
func EffectsIn(language words.Language, effects []api.Effect, now time.Time) []string {
	var starts, stops, waits, stays []string
	var edge time.Time
	for _, e := range effects {
		switch name := cmp.Or(e.Name, string(e.Device)); {
		case e.After == devices.On && e.Before != devices.On:
			starts = append(starts, name)
		case e.After != e.Before && (e.Before == devices.On || e.After == devices.Off):
			stops = append(stops, name)
		case e.After == devices.None && !e.WaitsUntil.IsZero():
			waits, edge = append(waits, name), e.WaitsUntil
		default:
			stays = append(stays, name)
		}
	}
	lines := []string{}
	add := func(kind words.Kind, names []string, more ...any) {
		if len(names) == 0 {
			return
		}
		listed := words.Join("list.comma", names[:min(len(names), namedDevices)])
		if len(names) > namedDevices {
			listed = words.Say("effects.more", listed, len(names)-namedDevices)
		}
		lines = append(lines, sentence(language, words.Say(kind, append(more, listed)...)))
	}
	add("effects.starts", starts)
	add("effects.stops", stops)
	add("effects.waits", waits, why{Explanation: api.Explanation{At: now}}.when(edge))
	add("effects.stays", stays)
	return lines
}
