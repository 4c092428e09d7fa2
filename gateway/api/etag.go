package api

import (
	"encoding/binary"
	"encoding/json"
	"hash/fnv"
	"strconv"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// ETag stands for all that is stored about a device, a group or a calendar. It
// is a hash, so no restart or restore gives it another meaning.
type ETag string

// Fingerprint is a hash of content that is the same in every run.
func Fingerprint(content []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(content)
	return hash.Sum64()
}

func etagOf(content []byte) ETag { return ETag(strconv.FormatUint(Fingerprint(content), 36)) }

// DeviceETag leaves out the gateway's own bookkeeping, which no request could undo.
func DeviceETag(row *store.DeviceRow) ETag {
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

// GroupETag covers the group's schedule, who is in it, and what its overrides could end.
func GroupETag(s *schedule.Schedule, members []*store.DeviceRow) ETag {
	if s == nil && len(members) == 0 {
		return ""
	}
	content, _ := json.Marshal(s) // a schedule always marshals
	for _, row := range members {
		content = appendOverrides(content, row)
	}
	return etagOf(content)
}

// CalendarETag is empty for nil.
func CalendarETag(calendar *schedule.Calendar) ETag {
	if calendar == nil {
		return ""
	}
	return ETag(strconv.FormatUint(calendar.Digest(), 36))
}
