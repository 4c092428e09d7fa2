package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/words"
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
	By     string            `json:"by,omitempty"` // the person, if one is known
	Detail words.Phrase      `json:"detail,omitzero"`
	// FormerGroup is nil unless the entry took Device into or out of a group.
	FormerGroup *devices.GroupName `json:"-"`
	// Skipped has the members of Group to which the entry did not apply.
	Skipped []devices.ID `json:"-"`
}

// HistoryQuery picks the latest entries.
type HistoryQuery struct {
	// Device, unless empty, keeps only its own entries, the whole site's, and those of a group that applied to it.
	Device devices.ID
	// Since and Until are both included, to the second. A zero Until sets no end.
	Since, Until time.Time
	Limit        int
	// Live, unless nil, gives what the disk lacks at the moment when it calls
	// pin, which settles the commit that is read.
	Live func(pin func()) LiveHistory
}

// LiveHistory is what a running gateway adds to the stored history.
type LiveHistory struct {
	// Group is the present one of the query's device.
	Group devices.GroupName
	// Unsaved follow the stored entries. They are those that the query keeps.
	Unsaved []Entry
}

// Keeps says whether a query wants an entry made while its device was in a group.
func (q HistoryQuery) Keeps(e *Entry, group devices.GroupName) bool {
	applied := e.Device == "" && (e.Group == "" || e.Group == group) && !slices.Contains(e.Skipped, q.Device)
	return e.At.Unix() >= q.Since.Unix() && (q.Until.IsZero() || e.At.Unix() <= q.Until.Unix()) && (q.Device == "" || e.Device == q.Device || applied)
}

// historyBatch is the most stored entries that are held at once.
const historyBatch = 1000

// History gives take the entries in batches, in the order in which they happened. take may
// keep them, and may linger, since no read lasts meanwhile. It scans the table, since an
// index by device would multiply what each commit writes to flash.
func (s *Store) History(q HistoryQuery, take func([]Entry) error) error {
	if q.Limit < 0 {
		q.Limit = math.MaxInt
	}
	// Only a walk back in time finds the oldest batch. It notes where the others lie, to read them again.
	var batches []historyWalk
	var oldest, unsaved []Entry
	err := s.read(func(db querier) error {
		live, err := pinned(db, q.Live)
		unsaved = live.Unsaved[max(0, len(live.Unsaved)-q.Limit):]
		walk := historyWalk{HistoryQuery: q, group: live.Group, before: math.MaxInt64}
		for left := q.Limit - len(unsaved); left > 0 && err == nil; left -= historyBatch {
			walk.Limit = min(left, historyBatch)
			batch := walk
			if oldest, err = walk.next(db); len(oldest) < historyBatch || left == historyBatch {
				break
			}
			batch.before, batch.last = min(batch.before, walk.newest+1), walk.before
			batches = append(batches, batch)
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := take(oldest); err != nil {
		return err
	}
	for _, batch := range slices.Backward(batches) {
		var entries []Entry
		err := s.read(func(db querier) (err error) {
			entries, err = batch.next(db)
			return err
		})
		if err == nil {
			err = take(entries)
		}
		if err != nil {
			return err
		}
	}
	for i := range unsaved {
		unsaved[i].At = time.Unix(unsaved[i].At.Unix(), 0) // as it will be stored
	}
	return take(unsaved)
}

// historyWalk goes back through the history, and through its device's groups as it does.
type historyWalk struct {
	HistoryQuery
	group  devices.GroupName // the device's, just before the entry last seen
	before int64             // that entry's number
	newest int64             // the number of the first that was seen
	last   int64             // the number beyond which it does not go
	found  []Entry           // newest first
}

// errEnough ends a query whose further rows are not wanted.
var errEnough = errors.New("enough rows")

// next goes on for up to Limit entries, and gives them oldest first.
func (w *historyWalk) next(db querier) (found []Entry, err error) {
	const query = `SELECT seq, at, kind, device, grp, state, reason, source, person, detail, phrase, former_grp, skipped FROM history
		WHERE seq < ?1 AND seq >= ?5 AND (at >= ?2 OR former_grp IS NOT NULL) AND (?3 = '' OR device = ?3 OR (device = '' AND grp IN ('', ?4))) ORDER BY seq DESC`
	w.found = make([]Entry, 0, w.Limit)
	for err = errEnough; errors.Is(err, errEnough) && len(w.found) < w.Limit; {
		err = eachRow(db, query, w.take, w.before, w.Since.Unix(), w.Device, w.group, w.last)
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	found, w.found = w.found, nil
	slices.Reverse(found)
	return found, err
}

func (w *historyWalk) take(rows *sql.Rows) error {
	var e Entry
	var at int64
	var detail string
	var phrase, skipped sql.RawBytes
	err := rows.Scan(&w.before, &at, &e.Kind, &e.Device, &e.Group, &e.State, &e.Reason, &e.Source, &e.By, &detail, &phrase, &e.FormerGroup, &skipped)
	e.Detail = words.Verbatim(detail)
	if err == nil && len(phrase) > 0 {
		err = json.Unmarshal(phrase, &e.Detail)
	}
	if err == nil && len(skipped) > 0 {
		err = json.Unmarshal(skipped, &e.Skipped)
	}
	if err != nil {
		return err
	}
	e.At, w.newest = time.Unix(at, 0), max(w.newest, w.before)
	if w.Keeps(&e, w.group) {
		w.found = append(w.found, e)
	}
	moved := e.FormerGroup != nil && e.Device == w.Device
	if moved {
		w.group = *e.FormerGroup
	}
	if moved || len(w.found) == w.Limit {
		return errEnough
	}
	return nil
}

// pinned calls live, unless it is nil, at the start of a read. SQLite settles
// what a transaction sees at its first query.
func pinned[T any](db querier, live func(pin func()) T) (value T, err error) {
	if live != nil {
		value = live(func() { err = db.QueryRow("SELECT count(*) FROM sqlite_schema").Scan(new(int)) })
	}
	return value, err
}

func (w *writer) putHistory(entries []Entry, forgetBefore time.Time) {
	const insert = "INSERT INTO history (at, kind, device, grp, state, reason, source, person, detail, phrase, former_grp, skipped) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
	execEach(w, insert, entries, func(_ int, e Entry) []any {
		var detail string
		var phrase, skipped any // text or null
		if e.Detail.Kind() == "" {
			detail = e.Detail.String()
		} else {
			phrase = w.json(e.Detail)
		}
		if len(e.Skipped) > 0 {
			skipped = w.json(e.Skipped)
		}
		return []any{e.At.Unix(), string(e.Kind), string(e.Device), string(e.Group), int64(e.State), string(e.Reason), string(e.Source), e.By, detail, phrase, e.FormerGroup, skipped}
	})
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
