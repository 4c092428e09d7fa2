package store

import (
	"database/sql"
	"encoding/json"
	"math"

	"github.com/tapwheel/tapwheel/schedule"
)

// The table usage_sums spares a long report most of its rows. A span of dates
// has there the exact sums of its usage, or nothing: a write to one of its dates
// drops them, and a read that finds none takes its shorter spans, or its dates.

// spanLengths are in days, shortest first. A span starts at a multiple of its length, which is a power of two.
var spanLengths = []schedule.Date{8, 64}

// summedAtOnce is the rows of sums after which a commit leaves the rest to later ones.
const summedAtOnce = 25_000

// sumsQuery adds up, for each device, runs of dates and stored spans. Its group is that of the last date.
const sumsQuery = `SELECT max(date) AS date, device, grp, sum(on_ms) AS on_ms, sum(off_ms) AS off_ms, sum(metered_kwh) AS metered, sum(estimated_kwh) AS estimated FROM (
	SELECT date, device, grp, on_ms, off_ms, metered_kwh, estimated_kwh FROM json_each(?1) CROSS JOIN usage ON date BETWEEN value ->> 0 AND value ->> 1
	UNION ALL
	SELECT date, device, grp, on_ms, off_ms, metered_kwh, estimated_kwh FROM json_each(?2) CROSS JOIN usage_sums ON days = value ->> 0 AND date = value ->> 1
) GROUP BY device`

// cover is what sumsQuery reads: the first and last dates of runs, and the lengths and starts of spans.
type cover struct{ runs, spans [][2]int64 }

// coverOf gives the arguments of sumsQuery for two dates and those between.
func coverOf(db querier, from, to schedule.Date) ([]any, error) {
	c := cover{[][2]int64{}, [][2]int64{}}
	err := c.add(db, spanLengths, from, to)
	runs, _ := json.Marshal(c.runs) // numbers always marshal
	spans, _ := json.Marshal(c.spans)
	return []any{string(runs), string(spans)}, err
}

func (c *cover) add(db querier, lengths []schedule.Date, from, to schedule.Date) error {
	if from > to {
		return nil
	}
	if len(lengths) == 0 {
		c.runs = append(c.runs, [2]int64{int64(from), int64(to)})
		return nil
	}
	shorter, days := lengths[:len(lengths)-1], lengths[len(lengths)-1]
	for {
		var start sql.Null[schedule.Date]
		if err := db.QueryRow("SELECT min(date) FROM usage_sums WHERE days = ? AND date >= ?", days, from).Scan(&start); err != nil {
			return err
		}
		if !start.Valid || start.V+days-1 > to {
			return c.add(db, shorter, from, to)
		}
		if err := c.add(db, shorter, from, start.V-1); err != nil {
			return err
		}
		c.spans, from = append(c.spans, [2]int64{int64(days), int64(start.V)}), start.V+days
	}
}

// keepSums follows a write of usage. It sums only spans that are over, so each is written about once.
func (w *writer) keepSums(written []Usage) {
	dates, earliest := map[schedule.Date]bool{}, schedule.Date(math.MaxInt32)
	for _, u := range written {
		dates[u.Date], earliest = true, min(earliest, u.Date)
	}
	for date := range dates {
		for _, days := range spanLengths {
			w.exec("DELETE FROM usage_sums WHERE days = ? AND date = ?", days, date&^(days-1))
		}
	}
	if len(written) > 0 && w.err == nil {
		w.err = sumSpans(w.tx, earliest-1) // yesterday's last rows may be yet to come
	}
}

// sumSpans fills in the spans that end before a date. It leaves out one that starts before
// the first date of all, which each trim would have summed again.
func sumSpans(tx *sql.Tx, before schedule.Date) error {
	var first schedule.Date
	if err := tx.QueryRow("SELECT min(date) FROM usage").Scan(&first); err != nil {
		return err
	}
	var rows int64
	for _, days := range spanLengths {
		for next := (first + days - 1) &^ (days - 1); rows < summedAtOnce; {
			var start sql.Null[schedule.Date]
			var summed bool
			err := tx.QueryRow(`SELECT start, EXISTS (SELECT 1 FROM usage_sums WHERE days = ?1 AND date = start)
				FROM (SELECT min(date) & -?1 AS start FROM usage WHERE date >= ?2)`, days, next).Scan(&start, &summed)
			if err != nil {
				return err
			}
			if next = start.V + days; !start.Valid || next > before {
				break
			}
			if !summed {
				added, err := sumSpan(tx, start.V, days)
				if rows += added; err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func sumSpan(tx *sql.Tx, start, days schedule.Date) (rows int64, err error) {
	args, err := coverOf(tx, start, start+days-1)
	if err != nil {
		return 0, err
	}
	result, err := tx.Exec("INSERT INTO usage_sums SELECT ?3, ?4, device, grp, on_ms, off_ms, metered, estimated FROM ("+sumsQuery+")", append(args, days, start)...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// trimSums drops the spans that have lost a date.
func (w *writer) trimSums() {
	for _, days := range spanLengths {
		w.exec("DELETE FROM usage_sums WHERE days = ? AND date < coalesce((SELECT min(date) FROM usage), 1 << 62)", days)
	}
}
