package calendarfile

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// lastZoneYear is the last year through which a file's own zone changes its clocks.
const lastZoneYear = 2100

// zone takes a place's IANA name at its word, as files carry outdated rules for those.
// Any other name means what the file defines, or else what it means to IANA or Windows.
func (r *reader) zone(name string) (*time.Location, error) {
	if r.zones[name] != nil {
		return r.zones[name], nil
	}
	zone, err := schedule.LoadZone(name)
	if definition := r.definitions[folded(name)]; definition != nil && (zone == nil || !strings.Contains(name, "/")) {
		zone, err = r.definedZone(name, definition)
	} else if zone == nil {
		if zone = ics.WindowsTimezoneToIANA(name); zone != nil {
			err = nil
		}
	}
	if err != nil {
		return nil, words.Say("calendarfile.zone", err)
	}
	r.zones[name] = zone
	return zone, nil
}

// definitionsOf gives the VTIMEZONEs that have rules, by folded name.
func definitionsOf(calendar *ics.Calendar) map[string]*ics.VTimezone {
	definitions := map[string]*ics.VTimezone{}
	for _, zone := range calendar.Timezones() {
		if id := zone.GetProperty(ics.ComponentPropertyTzid); id != nil && len(zone.Components) > 0 {
			definitions[folded(strings.Trim(id.Value, `"`))] = zone
		}
	}
	return definitions
}

// clockChange is an instant, and the offsets from UTC in seconds on either side of it.
type clockChange struct {
	unix     int64
	from, to int
}

func (r *reader) definedZone(name string, definition *ics.VTimezone) (*time.Location, error) {
	var changes []clockChange
	for _, observance := range definition.Components {
		more, err := r.clockChanges(&ics.ComponentBase{Properties: observance.UnknownPropertiesIANAProperties()})
		if err != nil {
			return nil, words.Say("spelling.wrong", oneLine(name, 64), err)
		}
		changes = append(changes, more...)
	}
	slices.SortStableFunc(changes, func(a, b clockChange) int { return cmp.Compare(a.unix, b.unix) })
	return locationOf(name, changes)
}

// clockChanges gives the one or more onsets of a STANDARD or DAYLIGHT part.
func (r *reader) clockChanges(part *ics.ComponentBase) (changes []clockChange, err error) {
	from, fromErr := parseOffset(valueOf(part, "TZOFFSETFROM"))
	to, toErr := parseOffset(valueOf(part, "TZOFFSETTO"))
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	before := time.FixedZone("", from)
	start, err := parseMoment(cmp.Or(valueOf(part, ics.ComponentPropertyDtStart), "16010101T000000"), before)
	if err != nil {
		return nil, err
	}
	onsets := []moment{start}
	for _, p := range part.GetProperties(ics.ComponentPropertyRdate) {
		for text := range strings.FieldsFuncSeq(p.Value, isListSeparator) {
			onset, err := parseMoment(text, before)
			if err != nil {
				return nil, err
			}
			onsets = append(onsets, onset)
		}
	}
	if rule := valueOf(part, ics.ComponentPropertyRrule); rule != "" {
		repeats, _, err := r.expand(rule, occurrence{start: start}, time.Time{}, time.Date(lastZoneYear+1, 1, 1, 0, 0, 0, 0, time.UTC))
		if err != nil {
			return nil, err
		}
		for _, repeat := range repeats {
			onsets = append(onsets, repeat.start)
		}
	}
	for _, onset := range onsets {
		changes = append(changes, clockChange{onset.instant().Unix(), from, to})
	}
	return changes, nil
}

func parseOffset(text string) (int, error) {
	for _, layout := range []string{"-0700", "-070000", "-07:00"} {
		if t, err := time.Parse(layout, text); err == nil {
			_, offset := t.Zone()
			return offset, nil
		}
	}
	return 0, words.Say("calendarfile.offset", oneLine(text, 32))
}

// locationOf writes changes, which are in order, as the zone file of RFC 8536: Go makes a zone from nothing else.
func locationOf(name string, changes []clockChange) (*time.Location, error) {
	const maxOffsets = 256
	offsets := []int{changes[0].from} // the first holds before any change
	var instants, indexes, types []byte
	for _, change := range changes {
		if !slices.Contains(offsets[1:], change.to) {
			offsets = append(offsets, change.to)
		}
		if len(offsets) > maxOffsets {
			return nil, errTooMuch()
		}
		instants = binary.BigEndian.AppendUint64(instants, uint64(change.unix))
		indexes = append(indexes, byte(1+slices.Index(offsets[1:], change.to)))
	}
	for _, offset := range offsets {
		types = append(binary.BigEndian.AppendUint32(types, uint32(offset)), 0, 0) // not summer time, and unnamed
	}
	header := func(transitions, offsets, nameBytes int) []byte {
		head := append([]byte("TZif2"), make([]byte, 15+3*4)...) // no leap seconds or indicators
		for _, n := range []int{transitions, offsets, nameBytes} {
			head = binary.BigEndian.AppendUint32(head, uint32(n))
		}
		return head
	}
	return time.LoadLocationFromTZData(name, slices.Concat(header(0, 0, 0), header(len(changes), len(offsets), 1), instants, indexes, types, []byte{0}))
}
