package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// wantSums checks a report against the rows of its dates.
func wantSums(t *testing.T, s *Store, from, to schedule.Date) {
	t.Helper()
	rows, err := s.Usage(UsageQuery{From: from, To: to, Rows: MaxUsageRows, After: UsageKey{Date: from}})
	check(t, err)
	sums, err := s.Usage(UsageQuery{From: from, To: to})
	check(t, err)
	byDevice := func(all []Usage) map[devices.ID]Usage {
		total := map[devices.ID]Usage{}
		for _, u := range all {
			sum := total[u.Device]
			sum.Group, sum.On, sum.Off = u.Group, sum.On+u.On, sum.Off+u.Off
			sum.Metered = devices.Amount{Value: sum.Metered.Value + u.Metered.Value, Known: sum.Metered.Known || u.Metered.Known}
			sum.Estimated = devices.Amount{Value: sum.Estimated.Value + u.Estimated.Value, Known: sum.Estimated.Known || u.Estimated.Known}
			total[u.Device] = sum
		}
		return total
	}
	if diff := cmp.Diff(byDevice(rows), byDevice(sums)); diff != "" {
		t.Fatalf("%s to %s (-rows +sums):\n%s", from, to, diff)
	}
}

// piecesOf counts the dates and spans that a report reads for each device.
func piecesOf(t *testing.T, s *Store, from, to schedule.Date) int {
	var c cover
	check(t, s.read(func(db querier) error { return c.add(db, spanLengths, from, to) }))
	pieces := len(c.spans)
	for _, run := range c.runs {
		pieces += int(run[1] - run[0] + 1)
	}
	return pieces
}

func TestReportsAreExactThroughLateRowsAndTrims(t *testing.T) {
	t.Parallel()
	s, random := open(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	row := func(date schedule.Date) Usage {
		device := random.IntN(4)
		u := Usage{Date: date, Device: devices.ID(fmt.Sprint("d", device)), Group: devices.GroupName(fmt.Sprint("g", random.IntN(3))), On: time.Hour, Off: time.Minute}
		if amount := (devices.Amount{Value: float64(random.IntN(40)) / 4, Known: true}); device == 0 {
			u.Metered = amount
		} else if device == 1 {
			u.Estimated = amount
		}
		return u
	}
	today := schedule.Date(-100)
	for range 150 {
		b := Batch{Trim: random.IntN(3) == 0}
		for range 1 + random.IntN(14) {
			today++
			b.Usage = append(b.Usage, row(today), row(today))
		}
		if random.IntN(3) == 0 { // as after a wrong clock
			b.Usage = append(b.Usage, row(today-schedule.Date(random.IntN(900))))
		}
		check(t, s.Commit(&b))
		from := today - schedule.Date(random.IntN(900))
		wantSums(t, s, from, from+schedule.Date(random.IntN(400)))
		wantSums(t, s, -1000, today)
	}
	check(t, s.Commit(&Batch{Usage: []Usage{row(today)}}))
	if pieces := piecesOf(t, s, today-364, today); pieces > 35 {
		t.Errorf("a year is read in %d pieces", pieces)
	}
}

func TestUsageOfTheFirstFormatIsSummedAfterTheUpgrade(t *testing.T) {
	dir := firstFormatFolder(t)
	execute(t, dir, `WITH RECURSIVE n(i) AS (SELECT 20000 UNION ALL SELECT i+1 FROM n WHERE i < 20364) INSERT INTO usage SELECT i, 'a', '', i, 1, 0.5, NULL FROM n`)
	s := open(t, dir)
	wantSums(t, s, 20000, 20364)
	check(t, s.Commit(&Batch{Usage: []Usage{{Date: 20364, Device: "a", On: time.Hour}}}))
	wantSums(t, s, 20000, 20364)
	if pieces := piecesOf(t, s, 20000, 20364); pieces > 35 {
		t.Errorf("a year is read in %d pieces", pieces)
	}
}

func TestSumsKeepNothingThatSalvageLost(t *testing.T) {
	s := open(t, busyFolder(t))
	check(t, errors.Join(s.Commit(&Batch{Usage: []Usage{{Date: 21000, Device: "a", On: time.Hour}}}), s.Close()))
	for _, table := range []string{"usage", "usage_sums"} {
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS(filepath.Dir(s.path))))
		spoilRoot(t, dir, table)
		wantSums(t, open(t, dir), 20000, 21000)
	}
}

func TestOneReadHoldsUpNoOther(t *testing.T) {
	s := open(t, stoppedFolder(t))
	_, err := s.Usage(UsageQuery{Live: func(pin func()) []Usage {
		pin()
		check(t, s.Commit(numbered(500, 501)))
		wantDevices(t, s, 501)
		return nil
	}})
	check(t, err)
}

func BenchmarkAYearsReport(b *testing.B) {
	s := open(b, b.TempDir())
	const first, days = 20000, MaxUsageRows / 3000
	for date := range schedule.Date(days) {
		var day Batch
		for n := range 3000 {
			day.Usage = append(day.Usage, Usage{Date: first + date, Device: devices.ID(fmt.Sprintf("d%06d", n)), Group: "classrooms", On: time.Hour, Metered: devices.Amount{Value: 1.1, Known: true}})
		}
		check(b, s.Commit(&day))
	}
	for n := schedule.Date(0); b.Loop(); n++ {
		_, err := s.Usage(UsageQuery{From: first + n%23, To: first + days - n%29})
		check(b, err)
	}
}
