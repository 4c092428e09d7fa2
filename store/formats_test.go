package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestEveryFormatOpensWhole loads a dump of each format, made by the release
// that wrote it. Every record must come back with every key that it had.
func TestEveryFormatOpensWhole(t *testing.T) {
	for format := firstFormat; format <= currentFormat; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			dump, err := os.ReadFile(fmt.Sprintf("testdata/format%d.sql", format))
			check(t, err)
			dir := t.TempDir()
			execute(t, dir, string(dump))
			want := storedRecords(t, dir)
			for _, record := range want {
				// Format 4 held one override, which is now a list of one.
				if keys := record.(map[string]any); keys["override"] != nil {
					keys["overrides"] = []any{keys["override"]}
					delete(keys, "override")
				}
			}
			got := load(t, open(t, dir))

			if diff := cmp.Diff(want, loadedRecords(t, got)); diff != "" {
				t.Errorf("records differ (-stored +loaded):\n%s", diff)
			}
			lobby, gone := got.Revisions[ScheduleOf("lobby")], got.Revisions[ScheduleOf("gone")]
			if *lobby.Number != 7 || lobby.Deleted != 0 || *gone.Number != 2 || gone.Deleted == 0 {
				t.Errorf("got revisions %+v and %+v", lobby, gone)
			}
		})
	}
}

// storedRecords reads every table that has JSON records, by "table/key".
func storedRecords(t *testing.T, dir string) map[string]any {
	db, err := openFile(filepath.Join(dir, FileName), "")
	check(t, err)
	defer db.Close()
	var tables []string
	check(t, eachRow(db, `SELECT s.name FROM sqlite_schema s, pragma_table_info(s.name) c WHERE c.name = 'record'`, func(rows *sql.Rows) error {
		tables = append(tables, "")
		return rows.Scan(&tables[len(tables)-1])
	}))
	records := map[string]any{}
	for _, table := range tables {
		check(t, eachRecord(db, table, func(key string, record *any) { records[table+"/"+key] = *record }))
	}
	return records
}

func loadedRecords(t *testing.T, s *Snapshot) map[string]any {
	records := map[string]any{}
	add := func(table string, key, record any) {
		var plain any
		text, err := json.Marshal(record)
		check(t, err)
		check(t, json.Unmarshal(text, &plain))
		records[fmt.Sprint(table, "/", key)] = plain
	}
	for _, row := range s.Devices {
		add("devices", row.ID, row)
	}
	for name, group := range s.Groups {
		add("groups", name, group)
	}
	for name, calendar := range s.Calendars {
		add("calendars", name, calendar)
	}
	for topic, release := range s.Releases {
		add("releases", topic, release)
	}
	for topic, vacated := range s.Vacated {
		add("vacated", topic, vacated)
	}
	for key, alert := range s.Alerts {
		add("alerts", key, alert)
	}
	for i, item := range s.Outbox.Items {
		add("outbox", s.Outbox.First+int64(i), item)
	}
	for id, counter := range s.Counters {
		add("counters", id, counter)
	}
	for name, profile := range s.Profiles {
		add("profiles", name, profile)
	}
	for id, record := range s.Warmups {
		add("warmups", id, record)
	}
	for _, notice := range s.Notices {
		add("notices", notice.Number, notice)
	}
	for i, change := range s.Changes.Items {
		add("changes", s.Changes.First+int64(i), change)
	}
	if s.Changes.End() > 0 && len(s.Changes.Items) == 0 {
		add("changes", s.Changes.End()-1, struct{}{}) // an empty row keeps the last number
	}
	if s.Site.Calendars != nil {
		add("site", 1, s.Site)
	}
	if s.Clock != nil {
		add("clock", 1, s.Clock)
	}
	return records
}
