package store

import (
	"os"
	"testing"
	"testing/synctest"
	"time"
)

// stallCommit leaves things as a writer does that loses the processor between
// the two copies of the log index's header: they differ, and it has the write lock.
func stallCommit(t *testing.T, s *Store) (resume func()) {
	const changeCounterAt = 8
	tx, err := s.disk.Load().writer.Begin()
	check(t, err)
	index, err := os.OpenFile(s.path+indexSuffix, os.O_RDWR, 0)
	check(t, err)
	flip := func() {
		var counter [1]byte
		_, err := index.ReadAt(counter[:], changeCounterAt)
		check(t, err)
		_, err = index.WriteAt([]byte{^counter[0]}, changeCounterAt)
		check(t, err)
	}
	flip()
	return func() {
		flip()
		check(t, tx.Rollback())
		check(t, index.Close())
	}
}

func TestMeasuringTheLogWaitsForAStalledCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir())
		check(t, s.Commit(numbered(0, 3)))
		disk := s.disk.Load()
		want, err := disk.logExtent()
		check(t, err)

		resume, start := stallCommit(t, s), time.Now()
		if _, err := disk.logExtent(); err == nil || time.Since(start).Round(time.Second) != busyWait {
			t.Errorf("behind a commit that never ends, got %v after %v", err, time.Since(start))
		}
		time.AfterFunc(busyWait/2, resume)
		if got, err := disk.logExtent(); err != nil || got != want || got.frames == 0 {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	})
}
