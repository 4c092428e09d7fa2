package journal

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

// Rows sums what a query for a page gave to a row for each date and device, in that order.
func Rows(query store.UsageQuery, now time.Time, all []store.Usage) []api.UsageRow {
	slices.SortStableFunc(all, func(a, b store.Usage) int { return a.Key().Compare(b.Key()) })
	rows := []api.UsageRow{}
	for i, usage := range all {
		if usage.Key().Compare(query.After) <= 0 {
			continue
		}
		if len(rows) == 0 || usage.Key() != all[i-1].Key() {
			rows = append(rows, api.UsageRow{Device: usage.Device, DateUse: api.DateUse{Date: usage.Date}})
		}
		row := &rows[len(rows)-1]
		row.Group = usage.Group
		add(&row.Use, useOf(usage))
		fill(&row.Use, elapsed(usage.Date, usage.Date, now))
	}
	return rows[:min(len(rows), query.Rows)]
}
