package sheet

import (
	"iter"
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

// Export gives the groups' schedules and then the devices, each in order of name.
func Export(records api.Records) Sheet {
	s := Sheet{Headers: map[Column]string{}, Entries: []Entry{}}
	for _, group := range slices.Sorted(maps.Keys(records.Groups)) {
		s.Entries = append(s.Entries, Entry{Details: devices.Details{Group: group}, Schedule: records.Groups[group]})
	}
	for _, device := range records.Devices {
		s.Entries = append(s.Entries, entryOf(device, records.Profiles))
	}
	blank := blankEntry()
	for _, c := range allColumns {
		if slices.Contains(usualColumns, c) || slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.uses(c, &blank) }) {
			s.Headers[c] = label(len(s.Headers), string(c))
		}
	}
	return s
}

func entryOf(d store.Device, profiles devices.Profiles) Entry {
	e := Entry{Device: d.ID, Details: d.Details, Schedule: d.Schedule}
	e.dropImpliedTopic(profiles)
	return e
}

// dropImpliedTopic clears a topic that only repeats the id that it comes from.
func (e *Entry) dropImpliedTopic(profiles devices.Profiles) {
	if profile := profiles[e.Profile]; profile != nil && profile.UsesID() && e.Topic == string(e.Device) {
		e.Topic = ""
	}
}

// lines gives the header and then the rows, with users' text passed through protect.
func (s *Sheet) lines(protect func(string) string) iter.Seq[[]string] {
	columns := slices.DeleteFunc(slices.Clone(allColumns), func(c Column) bool { return !s.has(c) })
	return func(yield func([]string) bool) {
		header := make([]string, len(columns))
		for i, c := range columns {
			header[i] = c.title().In(s.Language)
		}
		if !yield(header) {
			return
		}
		for _, e := range s.Entries {
			for _, window := range windowRows(e.Schedule) {
				cells := make([]string, len(columns))
				for i, c := range columns {
					cells[i] = e.cell(window, c, protect)
				}
				if !yield(cells) {
					return
				}
			}
		}
	}
}
