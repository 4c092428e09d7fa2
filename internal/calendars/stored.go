package calendars

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// Users is whose settings name a calendar, and so keep it from being deleted.
type Users struct {
	// Site says that it is one of the default calendars.
	Site    bool                `json:"site"`
	Groups  []devices.GroupName `json:"groups"`
	Devices []devices.ID        `json:"devices"`
}

// Stored is a calendar and its place in the gateway.
type Stored struct {
	Calendar *schedule.Calendar // nil if there is none of that name
	Status   api.CalendarStatus
	Users    Users

	today  schedule.Date
	orders map[string][]schedule.CalendarName // each list of calendars that has this one
	byName map[schedule.CalendarName]*schedule.Calendar
}

// Look finds a calendar and its users. A site may follow one that has yet to be imported.
func Look(g *gateway.Gateway, name schedule.CalendarName) Stored {
	s := Stored{
		Users:  Users{Groups: []devices.GroupName{}, Devices: []devices.ID{}},
		orders: map[string][]schedule.CalendarName{},
		byName: map[schedule.CalendarName]*schedule.Calendar{},
	}
	now := g.Now()
	s.today, s.Status = schedule.DateOf(now, now.Location()), api.CalendarStatus{Name: name}
	for _, calendar := range g.Calendars() {
		s.byName[calendar.Name] = calendar.Dates
		if calendar.Name == name {
			s.Calendar, s.Status = calendar.Dates, calendar.CalendarStatus
		}
	}
	records, defaults := g.Records(), g.WouldFollow(new(schedule.Schedule), "").Schedule.Calendars
	s.Users.Site = s.addOrder(defaults)
	for group, own := range records.Groups {
		if s.addOrder(own.Calendars) {
			s.Users.Groups = append(s.Users.Groups, group)
		}
	}
	for _, device := range records.Devices {
		if device.Schedule != nil && s.addOrder(device.Schedule.Calendars) {
			s.Users.Devices = append(s.Users.Devices, device.ID)
		}
	}
	slices.Sort(s.Users.Groups)
	slices.Sort(s.Users.Devices)
	return s
}

// addOrder keeps a list of calendars if it has this one, and says whether it does.
func (s Stored) addOrder(names []schedule.CalendarName) bool {
	if !slices.Contains(names, s.Status.Name) {
		return false
	}
	s.orders[fmt.Sprint(names)] = names
	return true
}

// maxOrders bounds the work of [Stored.Clashes]. A site has a few.
const maxOrders = 32

// Clashes warns of the coming workdays inside breaks in which this calendar has a
// part, were it to have these dates: within it, and in each order in which it is followed.
func (s Stored) Clashes(dates *schedule.Calendar) []api.Warning {
	name := s.Status.Name
	following := schedule.Following{Calendars: maps.Clone(s.byName)}
	following.Calendars[name] = dates
	orders := [][]schedule.CalendarName{{name}}
	for _, key := range slices.Sorted(maps.Keys(s.orders))[:min(len(s.orders), maxOrders)] {
		orders = append(orders, s.orders[key])
	}
	var clashes []schedule.Clash
	seen := map[schedule.Entry]bool{}
	for _, following.Names = range orders {
		for _, clash := range following.WorkdaysInBreaks(s.today) {
			if (clash.Calendar == name || clash.BreakCalendar == name) && !seen[clash.Entry] {
				clashes, seen[clash.Entry] = append(clashes, clash), true
			}
		}
	}
	return Warnings(clashes)
}

// WorkdayInBreak is the code of the warnings that [Warnings] gives.
const WorkdayInBreak api.WarningCode = "workday_in_break"

// Warnings words the first few clashes, each with its remedy, and counts the rest.
func Warnings(clashes []schedule.Clash) (warnings []api.Warning) {
	const shown = 10
	for _, c := range clashes[:min(len(clashes), shown)] {
		lost := words.Join("list.colon", []any{c.Break.Label, Dates(c.Break)})
		said := words.Say("calendar.clash.within", Dates(c.Entry), c.Calendar, lost)
		if c.Calendar != c.BreakCalendar {
			said = words.Say("calendar.clash.between", Dates(c.Entry), c.Calendar, c.BreakCalendar, lost)
		}
		warnings = append(warnings, api.Warn(WorkdayInBreak, said))
	}
	if len(clashes) > shown {
		warnings = append(warnings, api.Warn(WorkdayInBreak, words.Say("calendar.clash.more", len(clashes)-shown)))
	}
	return warnings
}

// Dates gives an entry's one date, or its first and last.
func Dates(e schedule.Entry) words.Phrase {
	if e.From == e.To {
		return words.Of(e.From)
	}
	return words.Say("calendar.dates", e.From, e.To)
}
