package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

const (
	busyDevices = 60
	busyEntries = 1000
)

// busyFolder is a stopped gateway's, with rows in every table and some free pages.
func busyFolder(t testing.TB) string {
	s := open(t, t.TempDir())
	b := numbered(0, busyDevices)
	b.Devices["d000007"].Lock = &Lock{Since: restoreTime, Note: "descaling"}
	b.Releases = map[string]*Release{"gone": {Device: "gone"}}
	b.Revisions = map[Target]Revision{ScheduleOf("d000001"): {Number: new(int64(3))}}
	b.Alerts = map[AlertKey]*Alert{"a": {Kind: "first-alert"}, "b": {Kind: "second-alert"}}
	b.Counters = map[devices.ID]*Counter{"d000001": {KWh: 12.5}}
	b.Clock = &ClockRecord{BootID: "boot"}
	b.Outbox.Add.Items, b.Applied.Add.Items = []OutboxItem{{Deleted: "gone"}}, []Applied{{At: 1}}
	for n := range busyEntries {
		b.History = append(b.History, Entry{At: restoreTime, Kind: "press", Device: devices.ID(fmt.Sprintf("entry-%04d", n))})
		b.Usage = append(b.Usage, Usage{Date: schedule.Date(20000 + n), Device: "d000001", On: time.Hour})
	}
	check(t, s.Commit(b))
	check(t, s.Close())
	execute(t, filepath.Dir(s.path), "CREATE TABLE spare AS SELECT zeroblob(20000); DROP TABLE spare")
	return filepath.Dir(s.path)
}

func rewrite(t testing.TB, dir string, change func(file []byte)) {
	path := filepath.Join(dir, FileName)
	file, err := os.ReadFile(path)
	check(t, err)
	change(file)
	check(t, os.WriteFile(path, file, 0o600))
}

// spoilRoot changes the byte that gives the kind of a table's first page.
func spoilRoot(t testing.TB, dir, table string) {
	db, err := openUntouched(filepath.Join(dir, FileName))
	check(t, err)
	var page int
	check(t, errors.Join(db.QueryRow("SELECT rootpage FROM sqlite_schema WHERE name = ?", table).Scan(&page), db.Close()))
	rewrite(t, dir, func(file []byte) { file[(page-1)*pageSize] = 0xff })
}

// spoilPageWith does that to the page that holds a text.
func spoilPageWith(t testing.TB, dir, text string) {
	rewrite(t, dir, func(file []byte) { file[bytes.LastIndex(file, []byte(text))/pageSize*pageSize] = 0xff })
}

func replacing(old, with string) func(testing.TB, string) {
	return func(t testing.TB, dir string) {
		rewrite(t, dir, func(file []byte) { copy(file[bytes.Index(file, []byte(old)):], with) })
	}
}

// replacingAll also reaches a record of which a page that has split still holds a copy.
func replacingAll(old, with string) func(testing.TB, string) {
	return func(t testing.TB, dir string) {
		rewrite(t, dir, func(file []byte) { copy(file, bytes.ReplaceAll(file, []byte(old), []byte(with))) })
	}
}

func keptDamaged(t *testing.T, dir string) string {
	t.Helper()
	kept, err := filepath.Glob(filepath.Join(dir, damagedPrefix+"*Z"))
	if err != nil || len(kept) != 1 {
		t.Fatalf("the damaged file is kept as %v (%v)", kept, err)
	}
	return filepath.Base(kept[0])
}

func historyOf(t *testing.T, s *Store) []Entry {
	t.Helper()
	entries, err := entriesOf(s, HistoryQuery{Limit: MaxHistory})
	check(t, err)
	return entries
}

func oneMoreOfEach() *Batch {
	b := numbered(900, 901)
	b.History, b.Usage = []Entry{{At: restoreTime, Kind: "press"}}, []Usage{{Date: 20000, Device: "d000001", On: time.Hour}}
	return b
}

func TestDamageThatSwitchingCanDoWithoutStopsNoStart(t *testing.T) {
	damages := map[string]func(testing.TB, string){
		"free pages":          func(t testing.TB, dir string) { rewrite(t, dir, func(file []byte) { file[39]++ }) },
		"a broken definition": replacing("CREATE TABLE history", "CREATE TABLX"),
		"a renamed column":    replacing("on_ms ", "on_mz"),
		"an alert's record":   replacing(`"first-alert"`, "'"),
		"a counter's record":  replacing(`12.5`, "x"),
		"the outbox's record": replacing(`{"deleted"`, "["),
	}
	for _, table := range []string{"history", "usage", "counters", "outbox", "alerts", "applied", "revisions", "clock", "profiles"} {
		damages[table] = func(t testing.TB, dir string) { spoilRoot(t, dir, table) }
	}
	sound := busyFolder(t)
	whole, err := inspectFolder(sound, readSnapshot)
	check(t, errors.Join(err, whole.Close()))
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			check(t, os.CopyFS(dir, os.DirFS(sound)))
			damage(t, dir)
			before := contents(t, dir)[FileName]
			s := open(t, dir)
			got := load(t, s)
			if !errors.Is(got.Damage, ErrDamaged) {
				t.Errorf("the damage is given as %v", got.Damage)
			}
			if diff := cmp.Diff(whole.snapshot.Devices, got.Devices) + cmp.Diff(whole.snapshot.Releases, got.Releases); diff != "" {
				t.Error(diff)
			}
			if name != "alerts" && got.Alerts["b"] == nil {
				t.Error("a sound alert was lost")
			}
			if contents(t, dir)[keptDamaged(t, dir)] != before {
				t.Error("the kept file is not the damaged one")
			}
			check(t, s.Commit(oneMoreOfEach()))
			if next := load(t, open(t, asKilled(t, s))); next.Damage != nil || len(next.Devices) != busyDevices+1 {
				t.Errorf("the next start has %d devices, and %v", len(next.Devices), next.Damage)
			}
		})
	}
}

func TestOnlyTheDamagedPagesOfHistoryAreLost(t *testing.T) {
	dir := busyFolder(t)
	spoilPageWith(t, dir, "entry-0300")
	spoilPageWith(t, dir, "entry-0700")
	want := 0
	file := []byte(contents(t, dir)[FileName])
	for page := range slices.Chunk(file, pageSize) {
		if page[0] == 0x0d { // a leaf
			want += bytes.Count(page, []byte("entry-"))
		}
	}
	if got := len(historyOf(t, open(t, dir))); got != want || got < busyEntries/2 {
		t.Errorf("got %d entries, want the %d on sound pages", got, want)
	}
}

func TestSalvageKeepsWhatIsOnlyInTheLog(t *testing.T) {
	s := open(t, busyFolder(t))
	check(t, s.Commit(numbered(900, 901)))
	dir := asKilled(t, s)
	spoilRoot(t, dir, "history")
	before := contents(t, dir)
	wantDevices(t, open(t, dir), busyDevices+1)
	if contents(t, dir)[keptDamaged(t, dir)+logSuffix] != before[FileName+logSuffix] {
		t.Error("the log was not kept")
	}
}

func TestDamagedFileOfTheFirstFormatIsUpgraded(t *testing.T) {
	dir := firstFormatFolder(t)
	spoilRoot(t, dir, "history")
	s := open(t, dir)
	check(t, s.Commit(oneMoreOfEach()))
	wantDevices(t, s, 501)
}

func TestAFileThatWasUpgradedIsSalvagedToo(t *testing.T) {
	dir := firstFormatFolder(t)
	check(t, open(t, dir).Close())
	spoilRoot(t, dir, "history")
	wantDevices(t, open(t, dir), 500)
}

func TestDamageToWhatSwitchingNeedsIsNotSalvaged(t *testing.T) {
	damages := map[string]func(testing.TB, string){
		"a locked device's page":   func(t testing.TB, dir string) { spoilPageWith(t, dir, "descaling") },
		"another hour":             replacingAll(`"on":"07:00"`, `"on":"01:00"`),
		"a lock under another key": replacingAll(`"lock":`, `"lack":`),
		"another id":               replacingAll("d000059{", "d000099{"),
		"another plug to release":  replacingAll(`"device":"gone"`, `"device":"gong"`),
		"the site's root that names another's": func(t testing.TB, dir string) {
			rewrite(t, dir, func(file []byte) { file[bytes.Index(file, []byte("CREATE TABLE site"))-1]++ })
		},
		"a root that names a leaf": func(t testing.TB, dir string) {
			rewrite(t, dir, func(file []byte) {
				file[bytes.Index(file, []byte("CREATE TABLE devices"))-1] = byte(bytes.LastIndex(file, []byte("descaling"))/pageSize + 1)
			})
		},
	}
	for _, table := range vitalTables {
		damages[table] = func(t testing.TB, dir string) { spoilRoot(t, dir, table) }
	}
	for name, damage := range damages {
		dir := busyFolder(t)
		damage(t, dir)
		if _, err := Open(dir); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v, want ErrDamaged", name, err)
		}
	}
}

func TestDamagedStartOnAFullDisk(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	dir := busyFolder(t)
	spoilRoot(t, dir, "usage")
	before := contents(t, dir)[FileName]
	allow := forbidWrites(t)
	s := open(t, dir)
	if got := load(t, s); got.Damage == nil || len(got.Devices) != busyDevices || len(historyOf(t, s)) != busyEntries {
		t.Errorf("got %d devices, and the damage %v", len(got.Devices), got.Damage)
	}
	if err := s.Commit(oneMoreOfEach()); err == nil || !strings.HasSuffix(err.Error(), " is full") {
		t.Errorf("got %v, want a full disk", err)
	}
	allow()
	check(t, s.Commit(oneMoreOfEach()))
	wantDevices(t, open(t, asKilled(t, s)), busyDevices+1)
	if contents(t, dir)[keptDamaged(t, dir)] != before {
		t.Error("the kept file is not the damaged one")
	}
}

func TestDamageMetWhileRunningEndsNoWrites(t *testing.T) {
	for meets, page := range map[string]string{"a commit": "entry-0999", "a read": "entry-0300"} {
		t.Run(meets, func(t *testing.T) {
			dir := busyFolder(t)
			s := open(t, dir)
			var reported []error
			s.OnDamage(func(damage error) { reported = append(reported, damage) })
			check(t, s.Commit(numbered(800, 801)))
			spoilPageWith(t, dir, page)
			if meets == "a read" {
				if _, err := entriesOf(s, HistoryQuery{Limit: MaxHistory}); !isDamage(err) {
					t.Fatalf("got %v, want damage", err)
				}
			}
			check(t, s.Commit(oneMoreOfEach()))
			if len(reported) != 1 || !strings.HasSuffix(reported[0].Error(), ": history") {
				t.Errorf("reported %v", reported)
			}
			if got := len(historyOf(t, s)); got < busyEntries*3/4 {
				t.Errorf("%d entries are left", got)
			}
			keptDamaged(t, dir)
			wantDevices(t, open(t, asKilled(t, s)), busyDevices+2)
		})
	}
}

func BenchmarkSalvageOfAFullHistory(b *testing.B) {
	dir := busyFolder(b)
	execute(b, dir, fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < %d)
		INSERT INTO history (at, kind, device, grp, state, reason, source, detail) SELECT i, 'command', 'lobby', '', 1, 'schedule', '', '' FROM n`, MaxHistory))
	spoilPageWith(b, dir, "entry-0300")
	for b.Loop() {
		saved, err := inspectFolder(dir, readSnapshot)
		check(b, errors.Join(err, saved.Close()))
	}
}
