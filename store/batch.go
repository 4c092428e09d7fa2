package store

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/warmup"
)

// Snapshot is the whole stored state, history and usage aside.
type Snapshot struct {
	Devices   []*DeviceRow
	Groups    map[devices.GroupName]*schedule.Schedule
	Calendars map[schedule.CalendarName]*schedule.Calendar
	Releases  map[string]*Release // by command topic
	Vacated   map[string]*Vacated // likewise
	Revisions map[Target]Revision
	Alerts    map[AlertKey]*Alert
	Clock     *ClockRecord // nil before the first start
	Outbox    Rows[OutboxItem]
	Applied   Rows[Applied]
	Counters  map[devices.ID]*Counter
	Warmups   map[devices.ID]*warmup.Record
	Profiles  map[devices.ProfileName]*Profile
	Notices   []*Notice
	Site      Site
	Changes   Rows[Change]
	// Damage, unless nil, says what had to be left behind in a damaged file.
	Damage error
}

// Batch is written whole or not at all. A nil value in a map deletes its key.
type Batch struct {
	Devices   map[devices.ID]*DeviceRow
	Groups    map[devices.GroupName]*schedule.Schedule
	Calendars map[schedule.CalendarName]*schedule.Calendar
	Releases  map[string]*Release
	Vacated   map[string]*Vacated
	Revisions map[Target]Revision
	Alerts    map[AlertKey]*Alert
	Clock     *ClockRecord // nil leaves it as it is
	Outbox    SequenceChange[OutboxItem]
	Applied   SequenceChange[Applied]
	Counters  map[devices.ID]*Counter
	Warmups   map[devices.ID]*warmup.Record
	Profiles  map[devices.ProfileName]*Profile
	Notices   map[NoticeKey]*Notice
	Site      *Site // nil leaves it as it is
	Changes   SequenceChange[Change]
	History   []Entry
	Usage     []Usage
	// Trim drops the usage beyond its limits, and the history before ForgetBefore, unless that is zero.
	Trim         bool
	ForgetBefore time.Time
}

// Empty says that committing the batch would not touch the disk.
func (b *Batch) Empty() bool {
	return len(b.Devices)+len(b.Releases)+len(b.Revisions)+len(b.Alerts)+len(b.Groups)+len(b.Calendars)+len(b.History)+len(b.Usage) == 0 &&
		len(b.Counters)+len(b.Profiles)+len(b.Notices)+len(b.Warmups)+len(b.Vacated) == 0 && !b.Trim && b.Clock == nil && b.Outbox.empty() && b.Applied.empty() &&
		b.Site == nil && b.Changes.empty()
}

// Rows are consecutive rows of a table that grows at one end and is cut at the other.
type Rows[T any] struct {
	First int64 // the number of Items[0]
	Items []T
}

// End is the number after the last row's.
func (r Rows[T]) End() int64 { return r.First + int64(len(r.Items)) }

func (r *Rows[T]) add(seq int64, item T) {
	// Should numbers be missing, the last still holds, so that none is used twice.
	r.Items = append(r.Items, item)
	r.First = seq + 1 - int64(len(r.Items))
}

// SequenceChange adds rows to such a table, and drops those numbered below DropBelow.
type SequenceChange[T any] struct {
	Add       Rows[T]
	DropBelow int64
}

func (t SequenceChange[T]) empty() bool { return len(t.Add.Items) == 0 && t.DropBelow == 0 }
