package journal

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

func useOf(u store.Usage) api.Use {
	return api.Use{HoursOn: u.On.Hours(), HoursOff: u.Off.Hours(), Metered: u.Metered, Estimated: u.Estimated}
}

func add(u *api.Use, more api.Use) {
	sum := func(a, b devices.Amount) devices.Amount {
		return devices.Amount{Value: a.Value + b.Value, Known: a.Known || b.Known}
	}
	u.HoursOn, u.HoursOff, u.HoursUnknown = u.HoursOn+more.HoursOn, u.HoursOff+more.HoursOff, u.HoursUnknown+more.HoursUnknown
	u.Metered, u.Estimated = sum(u.Metered, more.Metered), sum(u.Estimated, more.Estimated)
	round(u)
}

func round(u *api.Use) {
	for _, figure := range []*float64{&u.HoursOn, &u.HoursOff, &u.HoursUnknown, &u.Metered.Value, &u.Estimated.Value} {
		*figure = math.Round(*figure*1e4) / 1e4
	}
}

// fill counts the rest of a period as unknown.
func fill(u *api.Use, period time.Duration) {
	u.HoursUnknown = max(0, period.Hours()-u.HoursOn-u.HoursOff)
	round(u)
}

// elapsed is how much of two dates and those between has passed, in now's zone.
func elapsed(from, to schedule.Date, now time.Time) time.Duration {
	zone := now.Location()
	return max(0, min(now.Sub(from.At(0, zone)), (to+1).At(0, zone).Sub(from.At(0, zone))))
}

// Sum adds up the rows of two dates and those between. A device counts under its present
// group, and a deleted one under its last.
func Sum(from, to schedule.Date, now time.Time, present iter.Seq[*api.Summary], stored []store.Usage) api.Usage {
	lines := map[devices.ID]api.DeviceUse{}
	for _, usage := range stored {
		line := lines[usage.Device]
		line.Device, line.Group = usage.Device, usage.Group
		add(&line.Use, useOf(usage))
		lines[usage.Device] = line
	}
	for device := range present {
		lines[device.Device] = api.DeviceUse{Device: device.Device, Name: device.Name, Group: device.Group, Use: lines[device.Device].Use}
	}
	sums := api.Usage{From: from, To: to, Devices: []api.DeviceUse{}, Groups: []api.GroupUse{}}
	period := elapsed(from, to, now)
	for _, line := range lines {
		fill(&line.Use, period)
		sums.Devices = append(sums.Devices, line)
	}
	slices.SortFunc(sums.Devices, func(a, b api.DeviceUse) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Device, b.Device))
	})
	for i, line := range sums.Devices {
		if i == 0 || line.Group != sums.Devices[i-1].Group {
			sums.Groups = append(sums.Groups, api.GroupUse{Group: line.Group})
		}
		group := &sums.Groups[len(sums.Groups)-1]
		group.Devices++
		add(&group.Use, line.Use)
		add(&sums.Total, line.Use)
	}
	return sums
}

// ByDate gives one device's rows as a line for each of two dates and those between.
func ByDate(from, to schedule.Date, now time.Time, rows []store.Usage) []api.DateUse {
	days := make([]api.DateUse, max(0, to-from+1))
	for _, usage := range rows {
		add(&days[usage.Date-from].Use, useOf(usage))
	}
	for i := range days {
		date := from + schedule.Date(i)
		days[i].Date = date
		fill(&days[i].Use, elapsed(date, date, now))
	}
	return days
}
