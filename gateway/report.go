package gateway

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Report is what the devices did on two dates and those between, up to now.
type Report struct {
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

// DeviceUse is one device's line in a report.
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

func useOf(u store.Usage) Use {
	return Use{HoursOn: u.On.Hours(), HoursOff: u.Off.Hours(), Metered: u.Metered, Estimated: u.Estimated}
}

func (u *Use) add(more Use) {
	sum := func(a, b devices.Amount) devices.Amount {
		return devices.Amount{Value: a.Value + b.Value, Known: a.Known || b.Known}
	}
	*u = Use{u.HoursOn + more.HoursOn, u.HoursOff + more.HoursOff, u.HoursUnknown + more.HoursUnknown, sum(u.Metered, more.Metered), sum(u.Estimated, more.Estimated)}
	u.round()
}

func (u *Use) round() {
	for _, figure := range []*float64{&u.HoursOn, &u.HoursOff, &u.HoursUnknown, &u.Metered.Value, &u.Estimated.Value} {
		*figure = math.Round(*figure*1e4) / 1e4
	}
}

// fill counts the rest of a period as unknown.
func (u *Use) fill(period time.Duration) {
	u.HoursUnknown = max(0, period.Hours()-u.HoursOn-u.HoursOff)
	u.round()
}

// Period is two dates and those between.
type Period struct {
	From, To schedule.Date
	Elapsed  time.Duration // so far
}

// Period measures dates in the gateway's zone.
func (c *Core) Period(from, to schedule.Date) Period {
	zone := c.settings.Zone
	return Period{from, to, max(0, rules.Earliest(c.now.Wall, (to+1).At(0, zone)).Sub(from.At(0, zone)))}
}

// Report covers the present devices, and deleted ones that ran in the period.
func (g *Gateway) Report(from, to schedule.Date) (Report, error) {
	var period Period
	g.View(func(c *Core) { period = c.Period(from, to) })
	rows, err := g.usage(store.UsageQuery{From: from, To: to})
	return period.Report(g.Records().Devices, rows), err
}

// Report sums the period's stored usage. A device counts under its present
// group, and a deleted one under its last.
func (p Period) Report(present []store.Device, stored []store.Usage) Report {
	lines := map[devices.ID]DeviceUse{}
	for _, usage := range stored {
		line := lines[usage.Device]
		line.Device, line.Group = usage.Device, usage.Group
		line.add(useOf(usage))
		lines[usage.Device] = line
	}
	for _, device := range present {
		lines[device.ID] = DeviceUse{device.ID, device.Name, device.Group, lines[device.ID].Use}
	}
	report := Report{From: p.From, To: p.To, Devices: []DeviceUse{}, Groups: []GroupUse{}}
	for _, line := range lines {
		line.fill(p.Elapsed)
		report.Devices = append(report.Devices, line)
	}
	slices.SortFunc(report.Devices, func(a, b DeviceUse) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Device, b.Device))
	})
	for i, line := range report.Devices {
		if i == 0 || line.Group != report.Devices[i-1].Group {
			report.Groups = append(report.Groups, GroupUse{Group: line.Group})
		}
		group := &report.Groups[len(report.Groups)-1]
		group.Devices++
		group.add(line.Use)
		report.Total.add(line.Use)
	}
	return report
}
