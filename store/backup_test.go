package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

var restoreTime = time.Date(2026, 9, 7, 10, 0, 0, 0, time.UTC)

func backUp(t *testing.T, dir string) string {
	file := filepath.Join(t.TempDir(), "backup.db")
	check(t, BackupStopped(dir, file))
	return file
}

func backupOfThree(t *testing.T) string {
	s := open(t, t.TempDir())
	check(t, s.Commit(numbered(0, 3)))
	execute(t, filepath.Dir(s.path), `INSERT INTO clock VALUES (1, '{}'); INSERT INTO outbox VALUES (1, '{}')`)
	return backUp(t, asKilled(t, s))
}

func TestRestoreKeepsWhatItReplacesAndCanBeUndone(t *testing.T) {
	dir, file := killedFolder(t), backupOfThree(t)
	before := contents(t, dir)
	first, err := Restore(dir, file, restoreTime)
	check(t, err)
	_, err = Restore(dir, file, restoreTime) // in the same second
	check(t, err)
	after := contents(t, dir)
	for _, suffix := range []string{"", logSuffix} {
		if after[filepath.Base(first.Kept)+suffix] != before[FileName+suffix] {
			t.Errorf("%s was not kept", FileName+suffix)
		}
	}
	s := open(t, dir)
	wantDevices(t, s, 3)
	var carried int
	check(t, s.disk.Load().reader.QueryRow("SELECT (SELECT count(*) FROM clock) + (SELECT count(*) FROM outbox WHERE record = '{}')").Scan(&carried))
	if carried != 0 {
		t.Errorf("%d rows of the old box's clock and outbox were restored", carried)
	}
	check(t, s.Close())

	_, err = Restore(dir, first.Kept, restoreTime)
	check(t, err)
	if got := load(t, open(t, dir)); len(got.Devices) != 500 || got.Vacated["only in the log"] == nil {
		t.Errorf("after undoing: %d devices and the releases %v", len(got.Devices), got.Releases)
	}
}

func TestInterruptedRestoreIsFinishedByTheNextStart(t *testing.T) {
	db, err := openBackup(backupOfThree(t))
	check(t, err)
	defer db.Close()
	renames := []string{"", logSuffix, indexSuffix}
	for done := range len(renames) + 1 {
		dir := killedFolder(t)
		log, kept := contents(t, dir)[FileName+logSuffix], filepath.Join(dir, replacedPrefix+"date")
		check(t, install(db.DB, kept+incomingSuffix, giveToFolderOwner))
		for _, suffix := range renames[:done] {
			check(t, os.Rename(filepath.Join(dir, FileName+suffix), kept+suffix))
		}
		wantDevices(t, open(t, dir), 3)
		if contents(t, dir)[filepath.Base(kept)+logSuffix] != log {
			t.Errorf("after %d renames: the old log was not kept", done)
		}
	}
}

func TestOlderFormatRestores(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	restored, err := Restore(dir, filepath.Join(firstFormatFolder(t), FileName), restoreTime)
	check(t, err)
	if restored.Devices != 500 || restored.Kept != "" || restored.Unread != nil {
		t.Errorf("got %+v, want 500 devices and nothing kept", restored)
	}
	wantDevices(t, open(t, dir), 500)
}

func TestBadBackupChangesNothing(t *testing.T) {
	dir := killedFolder(t)
	before := contents(t, dir)
	for script, want := range map[string]error{
		"PRAGMA user_version=999":         ErrNewer,
		"UPDATE devices SET record = '['": ErrDamaged,
		"DROP TABLE releases":             ErrDamaged,
	} {
		source := stoppedFolder(t)
		execute(t, source, script)
		if _, err := Restore(dir, filepath.Join(source, FileName), restoreTime); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", script, err, want)
		}
	}
	if !maps.Equal(before, contents(t, dir)) {
		t.Error("the folder was changed")
	}
}

func TestHalfABackupIsNotSaved(t *testing.T) {
	file := backUp(t, stoppedFolder(t))
	before := contents(t, filepath.Dir(file))
	image := []byte(before[filepath.Base(file)])
	if err := SaveBackup(file, bytes.NewReader(image[:len(image)/2])); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v, want ErrDamaged", err)
	}
	if !maps.Equal(before, contents(t, filepath.Dir(file))) {
		t.Error("the earlier backup's folder was changed")
	}
}

func TestRootRestoresForTheFoldersOwner(t *testing.T) {
	const owner = 4242
	dir := t.TempDir()
	if err := os.Chown(dir, owner, owner); err != nil {
		mqtttest.Lacks(t, "needs root: "+err.Error())
	}
	_, err := Restore(dir, backupOfThree(t), restoreTime)
	check(t, err)
	info, err := os.Stat(filepath.Join(dir, FileName))
	check(t, err)
	if got := info.Sys().(*syscall.Stat_t); got.Uid != owner || got.Gid != owner || info.Mode() != fileMode {
		t.Errorf("got %d:%d and mode %v", got.Uid, got.Gid, info.Mode())
	}
}

// interrupted calls meanwhile ahead of each write.
type interrupted struct {
	bytes.Buffer
	meanwhile func()
}

func (i *interrupted) Write(p []byte) (int, error) {
	i.meanwhile()
	return i.Buffer.Write(p)
}

func TestABackupIsOfOneCommitWhateverIsWrittenMeanwhile(t *testing.T) {
	for _, fold := range []string{"", "PASSIVE", "TRUNCATE"} {
		for _, more := range []int{0, 700} {
			s := open(t, stoppedFolder(t))
			writer := s.disk.Load().writer
			check(t, s.Commit(numbered(500, 2000)))
			if fold != "" {
				_, err := writer.Exec("PRAGMA wal_checkpoint(" + fold + ")")
				check(t, err)
			}
			check(t, s.Commit(numbered(2000, 2000+more)))
			want, writes, size := load(t, s), 0, int64(0)
			image := &interrupted{meanwhile: func() {
				if writes++; writes > 3 {
					return
				}
				b := numbered(0, 3000+writes)
				for _, row := range b.Devices {
					row.Name = fmt.Sprint("edition ", writes)
				}
				check(t, s.Commit(b))
				_, err := writer.Exec("PRAGMA wal_checkpoint(PASSIVE)")
				check(t, err)
			}}
			check(t, s.Backup(func(n int64) io.Writer { size = n; return image }))
			if writes < 3 || size != int64(image.Len()) {
				t.Errorf("%d bytes came in %d writes, after %d were promised", image.Len(), writes, size)
			}
			dir := t.TempDir()
			check(t, SaveBackup(filepath.Join(dir, "copy"), image))
			check(t, os.Rename(filepath.Join(dir, "copy"), filepath.Join(dir, FileName)))
			if got := load(t, open(t, dir)); !reflect.DeepEqual(want.Devices, got.Devices) {
				t.Errorf("after the checkpoint %q and %d more: the %d devices are not the %d of the start", fold, more, len(got.Devices), len(want.Devices))
			}
		}
	}
}

func TestBackupsAmidCommitsAndCheckpointsAreSound(t *testing.T) {
	t.Parallel()
	s, file := open(t, stoppedFolder(t)), filepath.Join(t.TempDir(), "backup")
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			_, err := s.disk.Load().writer.Exec("PRAGMA wal_checkpoint(PASSIVE)")
			if err := errors.Join(err, s.Commit(&Batch{History: make([]Entry, n%200)})); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for range 30 {
		image := new(bytes.Buffer)
		check(t, s.Backup(func(int64) io.Writer { return image }))
		check(t, SaveBackup(file, image))
	}
}
