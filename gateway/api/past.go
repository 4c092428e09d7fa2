package api

import (
	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// The kinds of entry in the history: first the changes, then what followed.
const (
	EntrySchedule store.EntryKind = "schedule"
	EntryDevice   store.EntryKind = "device"
	EntryCalendar store.EntryKind = "calendar"
	EntryOverride store.EntryKind = "override"
	EntryLock     store.EntryKind = "lock"
	EntryUnlock   store.EntryKind = "unlock"
	EntryDelete   store.EntryKind = "delete"

	EntryStart     store.EntryKind = "start"
	EntryCommand   store.EntryKind = "command"
	EntryConfirmed store.EntryKind = "confirmed"
	EntryPress     store.EntryKind = "press"
	EntryAlert     store.EntryKind = "alert"
	EntryCleared   store.EntryKind = "cleared"
)

// Usage is what the devices did on two dates and those between, up to now.
type Usage struct {
	From    schedule.Date `json:"from"`
	To      schedule.Date `json:"to"`
	Devices []DeviceUse   `json:"devices"`
	Groups  []GroupUse    `json:"groups"`
	Total   Use           `json:"total"`
}

// Use is hours by the devices' own reports, and energy. Energy that is null was not measured.
type Use struct {
	HoursOn      float64        `json:"hours_on"`
	HoursOff     float64        `json:"hours_off"`
	HoursUnknown float64        `json:"hours_unknown"`
	Metered      devices.Amount `json:"metered_kwh"`
	// Estimated is hours on times rated power, for devices with no meter.
	Estimated devices.Amount `json:"estimated_kwh"`
}

// DeviceUse is one device's line of usage.
type DeviceUse struct {
	Device devices.ID        `json:"device"`
	Name   string            `json:"name"`
	Group  devices.GroupName `json:"group"`
	Use
}

// GroupUse sums the devices whose group it is. The group "" has those with none.
type GroupUse struct {
	Group   devices.GroupName `json:"group"`
	Devices int               `json:"devices"`
	Use
}

// DateUse is one device on one date.
type DateUse struct {
	Date schedule.Date `json:"date"`
	Use
}

// HistoryIn gives a copy of entries, never nil, with their details as plain text in a language.
func HistoryIn(language words.Language, entries []store.Entry) []store.Entry {
	worded := append([]store.Entry{}, entries...)
	for i := range worded {
		worded[i].Detail = words.Verbatim(worded[i].Detail.In(language))
	}
	return worded
}
