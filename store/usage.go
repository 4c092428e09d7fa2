package store

import (
	"cmp"
	"database/sql"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// Usage is kept for this many days that have any, and for fewer if they fill this many rows.
const (
	MaxUsageDays = 800
	MaxUsageRows = 1_000_000
)

// Usage is what a device did on one date. A commit adds it to what is stored.
type Usage struct {
	Date    schedule.Date
	Device  devices.ID
	Group   devices.GroupName
	On, Off time.Duration
	// Metered is kWh by the device's own counter. Estimated is kWh by its rated power, for a device with no counter.
	Metered, Estimated devices.Amount
}

// UsageKey orders rows by date, then by device.
type UsageKey struct {
	Date   schedule.Date
	Device devices.ID
}

// Key gives a row's.
func (u Usage) Key() UsageKey { return UsageKey{u.Date, u.Device} }

// Compare is as [cmp.Compare].
func (k UsageKey) Compare(o UsageKey) int {
	return cmp.Or(cmp.Compare(k.Date, o.Date), cmp.Compare(k.Device, o.Device))
}

// UsageQuery picks two dates and those between.
type UsageQuery struct {
	From, To schedule.Date
	// Device, unless empty, asks for that one's rows, date by date. Otherwise
	// they are summed for each device, under the last group that it was in.
	Device devices.ID
	// Rows, unless 0, asks instead for a page: the rows that follow After, up to at least that many.
	Rows  int
	After UsageKey
	// Live is as in a [HistoryQuery]. Its rows follow the stored ones, and add to them.
	Live func(pin func()) []Usage
}

// Keeps says whether a query wants a row.
func (q UsageQuery) Keeps(u Usage) bool {
	return q.From <= u.Date && u.Date <= q.To && (q.Device == "" || u.Device == q.Device)
}

// Usage gives each device's rows oldest first.
func (s *Store) Usage(q UsageQuery) (all []Usage, err error) {
	query, args := sumsQuery, []any(nil)
	if q.Device != "" {
		query, args = `WITH RECURSIVE dates(d) AS (SELECT ?1 UNION ALL SELECT d + 1 FROM dates WHERE d < ?2)
		SELECT date, device, grp, on_ms, off_ms, metered_kwh, estimated_kwh FROM dates CROSS JOIN usage ON date = d AND device = ?3`, []any{q.From, q.To, q.Device}
	} else if q.Rows > 0 {
		after := q.After
		if after.Date < q.From {
			after = UsageKey{Date: q.From}
		}
		query, args = `SELECT date, device, grp, on_ms, off_ms, metered_kwh, estimated_kwh FROM usage
		WHERE (date, device) > (?, ?) AND date <= ? ORDER BY date, device LIMIT ?`, []any{after.Date, after.Device, q.To, q.Rows}
	}
	var unsaved []Usage
	err = s.read(func(db querier) (err error) {
		if unsaved, err = pinned(db, q.Live); err == nil && query == sumsQuery {
			args, err = coverOf(db, q.From, q.To)
		}
		if err != nil {
			return err
		}
		return eachRow(db, query, func(rows *sql.Rows) error {
			var u Usage
			var metered, estimated sql.NullFloat64
			err := rows.Scan(&u.Date, &u.Device, &u.Group, &u.On, &u.Off, &metered, &estimated)
			u.On, u.Off = u.On*time.Millisecond, u.Off*time.Millisecond
			u.Metered = devices.Amount{Value: metered.Float64, Known: metered.Valid}
			u.Estimated = devices.Amount{Value: estimated.Float64, Known: estimated.Valid}
			all = append(all, u)
			return err
		}, args...)
	})
	return append(all, unsaved...), err
}

func (w *writer) putUsage(all []Usage) {
	for _, u := range all {
		w.exec(`INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET grp = ?3, on_ms = on_ms + ?4, off_ms = off_ms + ?5,
			metered_kwh = coalesce(metered_kwh + ?6, metered_kwh, ?6), estimated_kwh = coalesce(estimated_kwh + ?7, estimated_kwh, ?7)`,
			int64(u.Date), string(u.Device), string(u.Group), u.On.Milliseconds(), u.Off.Milliseconds(), orNull(u.Metered), orNull(u.Estimated))
	}
	w.keepSums(all)
}

// trimUsage counts days, not their age, so that a clock set far ahead erases nothing.
func (w *writer) trimUsage() {
	w.exec(`DELETE FROM usage WHERE date <= max(
		coalesce((SELECT DISTINCT date FROM usage ORDER BY date DESC LIMIT 1 OFFSET ?), 0),
		coalesce((SELECT date FROM usage ORDER BY date DESC LIMIT 1 OFFSET ?), 0))`, MaxUsageDays, MaxUsageRows)
	w.trimSums()
}

func orNull(a devices.Amount) sql.NullFloat64 {
	return sql.NullFloat64{Float64: a.Value, Valid: a.Known}
}
