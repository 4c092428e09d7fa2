package store

import (
	"database/sql"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// MaxHistory is how many of the latest entries are kept. Changes, which have
// a Source, outlast that: only as many later changes push one out.
const MaxHistory = 250_000

// changesCountedEvery spaces out, in entries, a count that scans the table.
const changesCountedEvery = 10_000

// EntryKind says what an entry of history records.
type EntryKind string

// Source is the way by which a change came in.
type Source string

// Entry is one thing that happened. With neither Device nor Group, it concerns the whole site.
type Entry struct {
	At     time.Time         `json:"at"`
	Kind   EntryKind         `json:"kind"`
	Device devices.ID        `json:"device,omitempty"`
	Group  devices.GroupName `json:"group,omitempty"`
	State  devices.State     `json:"state,omitempty"`
	Reason devices.Reason    `json:"reason,omitempty"`
	Source Source            `json:"source,omitempty"`
	Detail string            `json:"detail,omitempty"`
	// FormerGroup is nil unless the entry took Device into or out of a group.
	FormerGroup *devices.GroupName `json:"-"`
	// Skipped has the members of Group to which the entry did not apply.
	Skipped []devices.ID `json:"-"`
}

// HistoryQuery picks the latest entries.
type HistoryQuery struct {
	// Device, unless empty, keeps only its own entries, those of Group, and the whole site's.
	Device devices.ID
	Group  devices.GroupName
	Since  time.Time
	Limit  int
}

// History gives entries in the order in which they happened. It scans the
// table, since an index by device would multiply what each commit writes to flash.
func (s *Store) History(q HistoryQuery) (entries []Entry, err error) {
	const query = `SELECT at, kind, device, grp, state, reason, source, detail FROM history
		WHERE at >= ?1 AND (?2 = '' OR device = ?2 OR (device = '' AND grp IN ('', ?3))) ORDER BY seq DESC LIMIT ?4`
	err = s.read(func(db *sql.DB) error {
		return eachRow(db, query, func(rows *sql.Rows) error {
			var e Entry
			var at int64
			err := rows.Scan(&at, &e.Kind, &e.Device, &e.Group, &e.State, &e.Reason, &e.Source, &e.Detail)
			e.At = time.Unix(at, 0)
			entries = append(entries, e)
			return err
		}, q.Since.Unix(), q.Device, q.Group, q.Limit)
	})
	slices.Reverse(entries)
	return entries, err
}

func (w *writer) putHistory(entries []Entry, forgetBefore time.Time) {
	for _, e := range entries {
		w.exec("INSERT INTO history (at, kind, device, grp, state, reason, source, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			e.At.Unix(), string(e.Kind), string(e.Device), string(e.Group), int64(e.State), string(e.Reason), string(e.Source), e.Detail)
	}
	if len(entries) > 0 {
		w.capHistory(len(entries))
	}
	if !forgetBefore.IsZero() {
		// By position, so that entries which a wrong clock dated 1970 last as long as their neighbours.
		w.exec(`DELETE FROM history WHERE seq < coalesce((SELECT seq FROM history WHERE at >= ? ORDER BY seq LIMIT 1), 1 << 62)`, forgetBefore.Unix())
	}
}

// capHistory drops what the entries just added have pushed out.
func (w *writer) capHistory(added int) {
	var last int
	if w.err == nil {
		w.err = w.tx.QueryRow("SELECT max(seq) FROM history").Scan(&last)
	}
	if last <= MaxHistory {
		return
	}
	w.exec("DELETE FROM history WHERE seq > ? AND seq <= ? AND source = ''", last-MaxHistory-added, last-MaxHistory)
	if last%changesCountedEvery < added {
		w.exec("DELETE FROM history WHERE seq <= (SELECT seq FROM history WHERE source != '' ORDER BY seq DESC LIMIT 1 OFFSET ?)", MaxHistory)
	}
}
