package sheet

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// Column is the English header of a column.
type Column string

// The columns.
const (
	Device    Column = "device"
	Name      Column = "name"
	Group     Column = "group"
	Circuit   Column = "circuit"
	Profile   Column = "profile"
	Topic     Column = "topic"
	Channel   Column = "channel"
	Watts     Column = "watts"
	Warmup    Column = "warmup"
	Days      Column = "days"
	On        Column = "on"
	Off       Column = "off"
	From      Column = "from"
	To        Column = "to"
	Dates     Column = "dates"
	When      Column = "when"
	Timezone  Column = "timezone"
	Calendars Column = "calendars"
	Enabled   Column = "enabled"
	WorkdayAs Column = "workday_as"
	Ready     Column = "ready"
	Apply     Column = "apply"
)

var (
	// An export always has the usual columns, and the optional ones that it needs.
	usualColumns    = []Column{Device, Name, Group, Circuit, Profile, Topic, Watts, Days, On, Off, Timezone, Calendars}
	optionalColumns = slices.DeleteFunc(slices.Clone(valueColumns), func(c Column) bool { return slices.Contains(usualColumns, c) })
	allColumns      = slices.Concat(usualColumns, datedColumns, optionalColumns)

	detailColumns  = columnsOf(devices.Fields)
	windowColumns  = []Column{Days, On, Off}
	datedColumns   = []Column{From, To, Dates, When}
	settingColumns = []Column{Timezone, Calendars, Enabled, WorkdayAs, Apply, Ready}
	valueColumns   = slices.Concat(detailColumns, settingColumns)
	fieldColumns   = slices.Concat([]Column{Device}, valueColumns)
)

func (c Column) imported() bool { return c != "" && c != remark }

// field is a column with one value for each entry. read takes a cell that is
// not blank, and write gives the one spelling of what it read.
type field struct {
	read  func(*Entry, string) error
	write func(*Entry) string
}

var fields = withDetails(map[Column]field{
	Device: textField(func(e *Entry) *devices.ID { return &e.Device }, checkID),
	Timezone: textField(func(e *Entry) *string { return &e.Schedule.Timezone }, func(name string) error {
		_, err := schedule.LoadZone(name)
		return err
	}),
	Calendars: {readCalendars, writeCalendars},
	Enabled:   yesNoField(func(e *Entry) *bool { return &e.Schedule.Enabled }),
	Ready:     yesNoField(func(e *Entry) *bool { return &e.Schedule.Ready }),
	WorkdayAs: {readWorkdayAs, func(e *Entry) string { return cmp.Or(string(e.Schedule.WorkdayAs), "mon") }},
	Apply:     {readApply, func(e *Entry) string { return string(e.Schedule.Apply) }},
})

func columnsOf(details []devices.Field) (columns []Column) {
	for _, detail := range details {
		columns = append(columns, Column(detail.Key))
	}
	return columns
}

func withDetails(fields map[Column]field) map[Column]field {
	for _, detail := range devices.Fields {
		read := func(e *Entry, text string) error {
			if err := checkNotRounded(text); err != nil && detail.Key != devices.KeyName {
				return err
			}
			return detail.Set(&e.Details, text)
		}
		if detail.Key == devices.KeyWatts {
			read = readWatts
		}
		fields[Column(detail.Key)] = field{read, func(e *Entry) string { return detail.Get(&e.Details) }}
	}
	return fields
}

// text gives the entry's value in a column other than a window's.
func (e *Entry) text(c Column) string {
	if e.Schedule == nil && slices.Contains(settingColumns, c) {
		return ""
	}
	return fields[c].write(e)
}

func textField[T ~string](of func(*Entry) *T, check func(string) error) field {
	return field{
		read: func(e *Entry, text string) error {
			err := check(text)
			if err == nil {
				*of(e) = T(text)
			}
			return err
		},
		write: func(e *Entry) string { return string(*of(e)) },
	}
}

func checkID(text string) error { return cmp.Or(checkNotRounded(text), devices.CheckName(text)) }

// folded gives text in lower case, with full-width characters made plain.
func folded(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

var (
	power     = regexp.MustCompile(`^([1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:[.,](\d+))?(e[+-]?\d+)? ?(w|瓦|watts?|kw|千瓦|kilowatts?)?$`)
	kilowatts = regexp.MustCompile(`(kw|千瓦|kilowatts?)$`)
	// thousandOrOne is 1500 in some countries and 1.5 in others.
	thousandOrOne = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3} ?(w|瓦|watts?)?|,\d{3} ?(kw|千瓦|kilowatts?))$`)
)

func readWatts(e *Entry, text string) error {
	if whole, err := strconv.ParseUint(text, 10, 32); err == nil && whole <= devices.MaxWatts {
		e.Watts = int32(whole)
		return nil
	}
	plain := folded(text)
	parts := power.FindStringSubmatch(plain)
	if thousandOrOne.MatchString(plain) {
		return words.Say("sheet.watts.ambiguous", text)
	}
	if parts != nil {
		watts, err := strconv.ParseFloat(keep(parts[1], unicode.IsDigit)+"."+parts[2]+parts[3], 64)
		if kilowatts.MatchString(parts[4]) {
			watts *= 1000
		}
		if err == nil && watts <= devices.MaxWatts {
			// A fraction of a watt stays a value, of which the gateway warns.
			e.Watts = int32(max(math.Round(watts), min(math.Ceil(watts), 1)))
			return nil
		}
	}
	return words.Say("sheet.watts.invalid", clip(text), devices.MaxWatts)
}

// none stands for no calendars, and in the days column for no windows.
const none = "none"

func saysNone(text string) bool {
	return strings.EqualFold(text, none) || text == "无" || text == "[]"
}

func readCalendars(e *Entry, text string) error {
	names := []schedule.CalendarName{}
	if !saysNone(text) {
		for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，；、", r) }) {
			if err := checkID(name); err != nil {
				return err
			}
			names = append(names, schedule.CalendarName(name))
		}
		if len(names) == 0 || len(names) > schedule.MaxCalendars {
			return words.Say("sheet.calendars.count", len(names), schedule.MaxCalendars)
		}
	}
	e.Schedule.Calendars = names
	return nil
}

func writeCalendars(e *Entry) string {
	names := e.Schedule.Calendars
	switch {
	case names != nil && len(names) == 0:
		return none
	case len(names) == 1 && saysNone(string(names[0])):
		return string(names[0]) + "," // a list, not the word
	}
	return words.List(names, ", ")
}

func yesNoField(of func(*Entry) *bool) field {
	read := func(e *Entry, text string) error {
		switch folded(text) {
		case "yes", "y", "true", "1", "是", "启用":
			*of(e) = true
		case "no", "n", "false", "0", "否", "停用", "禁用":
			*of(e) = false
		default:
			return words.Say("sheet.enabled.invalid", clip(text))
		}
		return nil
	}
	return field{read, func(e *Entry) string {
		if *of(e) {
			return "yes"
		}
		return "no"
	}}
}

func readWorkdayAs(e *Entry, text string) error {
	day, err := schedule.ParseWeekday(text)
	if err == nil && day != time.Monday {
		e.Schedule.WorkdayAs = schedule.AsWeekday(day)
	}
	return err
}

func readApply(e *Entry, text string) error {
	switch headerKey(text) {
	case "now", "立即":
		e.Schedule.Apply = schedule.ApplyNow
	case "nextedge", "下次":
		e.Schedule.Apply = schedule.ApplyNextEdge
	default:
		return words.Say("sheet.apply.invalid")
	}
	return nil
}

// keep gives the characters of text that pass a test.
func keep(text string, wanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}, text)
}
