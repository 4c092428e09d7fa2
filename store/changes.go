package store

import (
	"encoding/json"

	"github.com/tapwheel/tapwheel/schedule"
)

// Site is what requests have said about the site as a whole.
type Site struct {
	// Calendars is nil while the configuration's apply.
	Calendars []schedule.CalendarName `json:"calendars"`
}

// Change is a message about a stored change, which waits until a broker has taken it.
// It is loaded as a [json.RawMessage].
type Change = json.Marshaler

// delivered stands in the row of the last change that was dropped, so that its number is not used again.
const delivered = "{}"

func (w *writer) putChanges(changes SequenceChange[Change]) {
	putSequence(w, "changes", "(?, ?)", changes, func(seq int64, change Change) []any { return []any{seq, w.json(change)} })
	if changes.DropBelow > 0 {
		w.exec("INSERT OR REPLACE INTO changes VALUES (?, ?)", changes.DropBelow-1, delivered)
	}
}

func readChanges(db querier, changes *Rows[Change]) error {
	return eachRecord(db, "changes", func(seq int64, message *json.RawMessage) {
		if string(*message) == delivered {
			*changes = Rows[Change]{First: seq + 1}
		} else {
			changes.add(seq, *message)
		}
	})
}
