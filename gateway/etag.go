package gateway

import (
	"encoding/binary"
	"strconv"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// ETag stands for all that is stored about a device, a group or a calendar. It
// is a hash, so no restart or restore gives it another meaning.
type ETag string

func etagOf(content []byte) ETag { return ETag(strconv.FormatUint(fingerprint(content), 36)) }

// target is what a change is about. It has one of its fields.
type target struct {
	device   devices.ID
	group    devices.GroupName
	calendar schedule.CalendarName
}

func (s SetDevice) target() target             { return target{device: s.Device} }
func (s SetSchedule) target() target           { return target{device: s.Device, group: s.Group} }
func (s SetOverride) target() target           { return target{device: s.Device, group: s.Group} }
func (s SetLock) target() target               { return target{device: s.Device} }
func (s SetCalendar) target() target           { return target{calendar: s.Name} }
func (del DeleteDevice) target() target        { return target{device: del.Device} }
func (del DeleteGroupSchedule) target() target { return target{group: del.Group} }
func (del DeleteCalendar) target() target      { return target{calendar: del.Name} }

func (t target) missing() *Error {
	switch {
	case t.group != "":
		return refuse(CodeNotFound, "group", "group.missing", t.group)
	case t.calendar != "":
		return refuse(CodeNotFound, "calendar", "calendar.missing", t.calendar)
	}
	return refuse(CodeNotFound, "device", "device.missing", t.device)
}

// IfMatch is a change that applies only if its target had an etag just before the request.
type IfMatch struct {
	ETag ETag
	Change
}

// IfAbsent is a change that applies only if its target did not exist just before the request.
type IfAbsent struct{ Change }

func (m IfMatch) stage(d *draft) *Error {
	blind := d.blind
	defer func() { d.blind = blind }()
	d.blind = false
	return m.Change.stage(d)
}

func errGuarded(id devices.ID) *Error { return refuse(CodeConflict, "if_match", "etag.needed", id) }

// condition gives a change without its condition, and the etag that it asks for, if it asks.
func condition(change Change) (plain Change, wanted ETag, asks bool) {
	switch c := change.(type) {
	case IfMatch:
		return c.Change, c.ETag, true
	case IfAbsent:
		return c.Change, "", true
	}
	return change, "", false
}

// unmet gives the changes whose conditions do not hold. It comes before any is staged.
func (d *draft) unmet(changes []Change) (objections []Objection) {
	known := map[target]ETag{}
	for i, change := range changes {
		_, wanted, asks := condition(change)
		if !asks {
			continue
		}
		t := change.target()
		etag, seen := known[t]
		if !seen {
			etag = d.etag(t)
			known[t] = etag
		}
		switch {
		case etag == wanted:
		case etag == "":
			objections = append(objections, Objection{i, t.missing()})
		case wanted == "":
			objections = append(objections, Objection{i, refuse(CodeConflict, "if_match", "etag.exists")})
		default:
			objections = append(objections, Objection{i, refuse(CodeConflict, "if_match", "etag.differs")})
		}
	}
	return objections
}

// etag is empty for a target that does not exist.
func (d *draft) etag(t target) ETag {
	switch {
	case t.group != "":
		return groupETag(d.groupSchedule(t.group), d.members(t.group))
	case t.calendar != "":
		return calendarETag(d.calendar(t.calendar))
	}
	return deviceETag(d.device(t.device))
}

// deviceETag leaves out the gateway's own bookkeeping, which no request could undo.
func deviceETag(row *store.DeviceRow) ETag {
	if row == nil {
		return ""
	}
	var content []byte
	if row.Lock != nil {
		content = append(append(content, row.Lock.Source...), row.Lock.Note...)
		content = appendSpan(content, 'l', row.Lock.Since, row.Lock.Since)
	}
	if row.Fault != nil {
		content = appendSpan(content, 'f', row.Fault.Since, row.Fault.Since)
	}
	if row.Hold != nil {
		content = appendSpan(content, byte(row.Hold.State), row.Hold.Since, row.Hold.Since)
	}
	return etagOf(binary.AppendVarint(appendOverrides(content, row), row.Changed))
}

func appendOverrides(content []byte, row *store.DeviceRow) []byte {
	content = append(append(content, row.ID...), 0)
	for _, o := range row.Overrides.All() {
		content = appendSpan(append(append(content, o.Source...), o.Group...), byte(o.State), o.From, o.Until)
	}
	return content
}

func appendSpan(content []byte, kind byte, from, until time.Time) []byte {
	return binary.AppendVarint(binary.AppendVarint(append(content, kind), from.UnixNano()), until.UnixNano())
}

// groupETag covers the group's schedule, who is in it, and what its overrides could end.
func groupETag(s *schedule.Schedule, members []*store.DeviceRow) ETag {
	if s == nil && len(members) == 0 {
		return ""
	}
	content := encode(s)
	for _, row := range members {
		content = appendOverrides(content, row)
	}
	return etagOf(content)
}

func calendarETag(calendar *schedule.Calendar) ETag {
	if calendar == nil {
		return ""
	}
	return etagOf(encode(calendar))
}

// live is a draft with nothing staged, for reading only.
func (c *Core) live() *draft { return &draft{core: c} }

// DeviceETag is empty if there is no such device.
func (c *Core) DeviceETag(id devices.ID) ETag { return c.live().etag(target{device: id}) }

// GroupETag is empty if the group has neither a member nor a schedule.
func (c *Core) GroupETag(name devices.GroupName) ETag { return c.live().etag(target{group: name}) }

// CalendarETag is empty if there is no such calendar.
func (c *Core) CalendarETag(name schedule.CalendarName) ETag {
	return c.live().etag(target{calendar: name})
}

func (u *unit) etag() ETag { return deviceETag(&store.DeviceRow{Device: u.Device, Memory: u.memory}) }
