package calendarfile

import (
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// holidayCN is a year's file from the holiday-cn project. Its values stay raw
// until the file is known to be one.
type holidayCN struct {
	Year json.RawMessage `json:"year"`
	Days []holidayCNDay  `json:"days"`
}

type holidayCNDay struct {
	Name     json.RawMessage `json:"name"`
	Date     json.RawMessage `json:"date"`
	IsOffDay json.RawMessage `json:"isOffDay"`
}

// readJSON leaves all that is not holiday-cn, broken JSON included, to the reader of requests.
func readJSON(text []byte) (File, error) {
	var file holidayCN
	if utf8.Valid(text) && json.Unmarshal(text, &file) == nil && file.recognised() {
		return file.read()
	}
	entries, refusal := protocol.ParseCalendarDays(text)
	if refusal != nil {
		return File{}, words.Join("list.colon", []any{refusal.Field, refusal.Phrase()})
	}
	own := File{Native: true}
	for _, entry := range entries {
		own.items = append(own.items, item{Entry: entry, stated: true})
	}
	return own, nil
}

func (h holidayCN) recognised() bool {
	return h.Year != nil && h.Days != nil || slices.ContainsFunc(h.Days, func(d holidayCNDay) bool { return d.IsOffDay != nil })
}

func (h holidayCN) read() (file File, err error) {
	kinds := map[schedule.Date]schedule.As{}
	for i, day := range h.Days {
		date, m, err := day.read()
		if old, taken := kinds[date]; err == nil && taken && old != m.as {
			err = words.Say("calendarfile.cn_both", date)
		}
		if err != nil {
			return File{}, words.Say("calendarfile.cn_day", i, err)
		}
		kinds[date] = m.as
		file.items = append(file.items, item{Entry: schedule.Entry{From: date, To: date, As: m.as, Label: m.label}, stated: true})
	}
	return file, nil
}

func (d holidayCNDay) read() (date schedule.Date, m mark, err error) {
	var written, name string
	if json.Unmarshal(d.Date, &written) != nil {
		return 0, m, words.Say("calendarfile.cn_date")
	}
	if date, err = schedule.ParseDate(written); err != nil {
		return 0, m, words.Say("list.colon", "date", err)
	}
	if d.Name != nil && json.Unmarshal(d.Name, &name) != nil {
		return 0, m, words.Say("calendarfile.cn_name")
	}
	switch string(d.IsOffDay) {
	case "true":
		return date, mark{as: schedule.AsOff, label: labelOf(name)}, nil
	case "false":
		return date, mark{as: schedule.AsWorkday, label: labelOf(name)}, nil
	}
	return 0, m, words.Say("calendarfile.cn_kind")
}
