package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tapwheel/tapwheel/devices"
)

func numbered(from, to int) *Batch {
	b := &Batch{Devices: map[devices.ID]*DeviceRow{}}
	for n := from; n < to; n++ {
		id := devices.ID(fmt.Sprintf("d%06d", n))
		b.Devices[id] = sampleRow(id)
	}
	return b
}

func wantDevices(t *testing.T, s *Store, want int) {
	t.Helper()
	if got := len(load(t, s).Devices); got != want {
		t.Errorf("got %d devices, want %d", got, want)
	}
}

// asKilled gives a folder like the one that killing an open store would leave.
func asKilled(t *testing.T, s *Store) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Dir(s.path))))
	return dir
}

// The states in which a gateway leaves a folder, each with 500 devices.
func killedFolder(t *testing.T) string {
	s := open(t, stoppedFolder(t))
	check(t, s.Commit(&Batch{Devices: map[devices.ID]*DeviceRow{"d000000": nil, "d000001": nil}}))
	check(t, s.Commit(numbered(1, 2)))
	check(t, s.Commit(numbered(500, 501)))
	execute(t, filepath.Dir(s.path), fmt.Sprintf(`INSERT INTO vacated VALUES ('only in the log', '{}', %d)`, checksum("only in the log", []byte("{}"))))
	return asKilled(t, s)
}

func stoppedFolder(t *testing.T) string {
	s := open(t, t.TempDir())
	check(t, s.Commit(numbered(0, 500)))
	check(t, s.Close())
	return filepath.Dir(s.path)
}

func firstFormatFolder(t *testing.T) string {
	dir := t.TempDir()
	execute(t, dir, fmt.Sprintf(`PRAGMA journal_mode=WAL; %s; PRAGMA application_id=%d; PRAGMA user_version=4;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 500) INSERT INTO devices SELECT i, '{}' FROM n`,
		migrations[0], applicationID))
	return dir
}

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		check(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

// inOwnProcess runs the test again by itself, for it to change the process's limits.
func inOwnProcess(t *testing.T) bool {
	if os.Getenv("TAPWHEEL_OWN_PROCESS") != "" {
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "TAPWHEEL_OWN_PROCESS=1")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

func forbidWrites(t *testing.T) (allow func()) {
	var before unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &before))
	check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Max: before.Max}))
	allow = func() { check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &before)) }
	t.Cleanup(allow)
	return allow
}

func TestStartOnAFullDisk(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	for name, start := range map[string]struct {
		folder           func(*testing.T) string
		devices, vacated int
	}{
		"killed":       {killedFolder, 500, 1},
		"stopped":      {stoppedFolder, 500, 0},
		"older format": {firstFormatFolder, 500, 0},
		"first start":  {(*testing.T).TempDir, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir := start.folder(t)
			allow := forbidWrites(t)
			s := open(t, dir)
			wantDevices(t, s, start.devices)
			if got := len(load(t, s).Vacated); got != start.vacated {
				t.Errorf("got %d vacated plugs, want %d", got, start.vacated)
			}
			for round := range 2 { // full from the start, then full while running
				if err := s.Commit(numbered(1000, 1100)); err == nil || !strings.HasSuffix(err.Error(), " is full") {
					t.Errorf("got %v, want a full disk", err)
				}
				image := new(bytes.Buffer)
				check(t, s.Backup(func(int64) io.Writer { return image }))
				allow()
				check(t, SaveBackup(filepath.Join(t.TempDir(), "backup"), image))
				check(t, s.Commit(numbered(2000+round, 2001+round)))
				wantDevices(t, s, start.devices+round+1)
				forbidWrites(t)
			}
			allow()
			wantDevices(t, open(t, asKilled(t, s)), start.devices+2)
		})
	}
}

func TestCommitThatFailedAtItsSyncStaysLost(t *testing.T) {
	s := open(t, stoppedFolder(t))
	// A failed fsync leaves the commit in the log, and the log's index as it was.
	index, err := os.OpenFile(s.path+indexSuffix, os.O_RDWR, 0)
	check(t, err)
	defer index.Close()
	before, err := os.ReadFile(index.Name())
	check(t, err)
	check(t, s.Commit(numbered(500, 600)))
	_, err = index.WriteAt(before, 0)
	check(t, err)
	wantDevices(t, s, 500)
	wantDevices(t, open(t, asKilled(t, s)), 600)

	_ = s.write(func(*writer) error { return unix.EIO })
	wantDevices(t, open(t, asKilled(t, s)), 500)
}

func TestReadSeesOneCommitAndHoldsUpNone(t *testing.T) {
	s := open(t, stoppedFolder(t))
	check(t, s.read(func(db querier) error {
		for round := range 2 {
			var count int
			check(t, db.QueryRow("SELECT count(*) FROM devices").Scan(&count))
			if count != 500 {
				t.Errorf("got %d devices, want the 500 of the read's start", count)
			}
			check(t, s.Commit(numbered(500+round, 501+round)))
		}
		return nil
	}))
	wantDevices(t, s, 502)
}

func TestLogShrinksAfterALargeCommit(t *testing.T) {
	s := open(t, t.TempDir())
	check(t, s.write(func(w *writer) error {
		_, err := w.tx.Exec("CREATE TABLE large AS SELECT zeroblob(2 * ?)", maxLog)
		return err
	}))
	check(t, s.Commit(numbered(0, 1)))
	info, err := os.Stat(s.path + logSuffix)
	check(t, err)
	if info.Size() > maxLog {
		t.Errorf("the log has %d bytes, want at most %d", info.Size(), maxLog)
	}
}

func TestDamageIsReportedAndLeftAlone(t *testing.T) {
	edit := func(change func([]byte) []byte) func(string) error {
		return func(path string) error {
			content, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, change(content), 0o600))
		}
	}
	for name, damage := range map[string]func(path string) error{
		"garbage":   edit(func(b []byte) []byte { return bytes.Repeat([]byte("junk"), len(b)/4) }),
		"truncated": edit(func(b []byte) []byte { return b[:len(b)/2] }),
		"empty":     edit(func([]byte) []byte { return nil }),
		"bad page": edit(func(b []byte) []byte {
			clear(b[bytes.LastIndex(b, []byte(`d000250{`))/pageSize*pageSize:][:pageSize])
			return b
		}),
		"bad record": edit(func(b []byte) []byte {
			return bytes.ReplaceAll(b, []byte(`"owed":true`), []byte(`"owed":trux`))
		}),
		"missing beside a log": func(path string) error {
			return errors.Join(os.Remove(path), os.WriteFile(path+logSuffix, []byte("log"), 0o600))
		},
	} {
		for state, folder := range map[string]func(*testing.T) string{"killed": killedFolder, "stopped": stoppedFolder} {
			t.Run(name+"/"+state, func(t *testing.T) {
				dir := folder(t)
				check(t, damage(filepath.Join(dir, FileName)))
				before := fmt.Sprint(contents(t, dir))
				if _, err := Open(dir); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "tapwheel restore") {
					t.Errorf("got %v, want damage and its remedy", err)
				}
				if fmt.Sprint(contents(t, dir)) != before {
					t.Error("the folder was changed")
				}
			})
		}
	}
}

func BenchmarkOpen100000Devices(b *testing.B) {
	dir := b.TempDir()
	s := open(b, dir)
	check(b, s.Commit(numbered(0, 100_000)))
	check(b, s.Close())
	for b.Loop() {
		check(b, open(b, dir).Close())
	}
}
