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
		entry, err := day.read()
		if old, taken := kinds[entry.From]; err == nil && taken && old != entry.As {
			err = words.Say("calendarfile.cn_both", entry.From)
		}
		if err != nil {
			return File{}, words.Say("calendarfile.cn_day", i, err)
		}
		kinds[entry.From] = entry.As
		file.items = append(file.items, item{Entry: entry, stated: true})
	}
	return file, nil
}

func (d holidayCNDay) read() (none schedule.Entry, err error) {
	var written, name string
	if json.Unmarshal(d.Date, &written) != nil {
		return none, words.Say("calendarfile.cn_date")
	}
	date, err := schedule.ParseDate(written)
	if err != nil {
		return none, words.Say("list.colon", "date", err)
	}
	if d.Name != nil && json.Unmarshal(d.Name, &name) != nil {
		return none, words.Say("calendarfile.cn_name")
	}
	as, known := map[string]schedule.As{"true": schedule.AsOff, "false": schedule.AsWorkday}[string(d.IsOffDay)]
	if !known {
		return none, words.Say("calendarfile.cn_kind")
	}
	return schedule.Entry{From: date, To: date, As: as, Label: labelOf(name)}, nil
}
