package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func load(t testing.TB, s *Store) *Snapshot {
	t.Helper()
	snapshot, err := s.Load()
	check(t, err)
	return snapshot
}

// execute runs SQL on a folder's database behind the store's back.
func execute(t testing.TB, dir, script string) {
	t.Helper()
	db, err := openFile(filepath.Join(dir, FileName), "")
	check(t, err)
	_, err = db.Exec(script)
	check(t, errors.Join(err, db.Close()))
}

func sampleRow(id devices.ID) *DeviceRow {
	return &DeviceRow{
		Device: Device{
			ID:      id,
			Details: devices.Details{Address: devices.Address{Profile: devices.Native, Topic: string(id)}},
			Schedule: &schedule.Schedule{
				Windows:  []schedule.Window{{Days: schedule.Daily, On: 7 * 3600, Off: schedule.EndOfDay}},
				Timezone: "Asia/Shanghai", Enabled: true, Apply: schedule.ApplyNextEdge,
			},
			QuietUntil: time.Date(2026, 9, 7, 10, 0, 0, 0, time.UTC),
		},
		Memory: Memory{Owed: true},
	}
}

func TestCommitSurvivesReopening(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% 名")
	s := open(t, dir)
	row, release := sampleRow("大厅"), &Release{Device: "old", Address: devices.Address{Profile: devices.Native, Topic: "old"}}
	revisions := map[Target]Revision{ScheduleOf("大厅"): {Number: new(int64(7)), Modified: true}}
	check(t, s.Commit(&Batch{
		Devices:   map[devices.ID]*DeviceRow{row.ID: row, "gone": sampleRow("gone")},
		Releases:  map[string]*Release{"a": release, "b": release},
		Revisions: revisions,
	}))
	check(t, s.Commit(&Batch{Devices: map[devices.ID]*DeviceRow{"gone": nil}, Releases: map[string]*Release{"b": nil}}))
	check(t, s.Close())

	want := &Snapshot{Devices: []*DeviceRow{row}, Releases: map[string]*Release{"a": release}, Revisions: revisions}
	if diff := cmp.Diff(want, load(t, open(t, dir)), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestFailedBatchWritesNothing(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	execute(t, dir, `CREATE TRIGGER fail BEFORE INSERT ON releases BEGIN SELECT RAISE(FAIL, 'no'); END`)
	err := s.Commit(&Batch{Devices: map[devices.ID]*DeviceRow{"a": sampleRow("a")}, Releases: map[string]*Release{"b": {}}})
	if got := load(t, s).Devices; err == nil || len(got) != 0 {
		t.Errorf("got error %v and devices %v, want an error and none", err, got)
	}
}

func TestSecondOpenIsRefused(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := Open(dir); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v, want ErrInUse", err)
	}
}

func TestUnknownFilesAreRefusedUntouched(t *testing.T) {
	for script, want := range map[string]error{
		"PRAGMA application_id=1952542839; PRAGMA user_version=999": ErrNewer,
		"CREATE TABLE recipes (name)":                               ErrForeign,
	} {
		dir := t.TempDir()
		execute(t, dir, script)
		before, err := os.ReadFile(filepath.Join(dir, FileName))
		check(t, err)
		if _, err := Open(dir); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", script, err, want)
		}
		after, err := os.ReadFile(filepath.Join(dir, FileName))
		check(t, err)
		if !bytes.Equal(before, after) {
			t.Errorf("%s: the file was changed", script)
		}
	}
}
