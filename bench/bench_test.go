package main

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

func TestALostCommandGivesNoTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, due := newDevices(2), time.Now()
		d.noteOn(0, due.Add(time.Millisecond))
		d.noteOn(0, due.Add(2*time.Millisecond))
		if late, err := d.lateness(2, due, 0); err == nil {
			t.Fatalf("one command twice passed for two: %v", late)
		}
		d.noteOn(1, due.Add(3*time.Millisecond))
		if late, err := d.lateness(2, due, 0); err != nil || !slices.Equal(late, []float64{1, 3}) {
			t.Fatalf("got %v, %v", late, err)
		}
	})
}

func TestOneFailedRunFailsTheRow(t *testing.T) {
	outcomes := []error{nil, errors.New("lost"), nil}
	f := (&bench{runs: 3}).inTurn("work", contender{"flaky", func(f figures) (err error) {
		f.add(lastArrival, 1)
		err, outcomes = outcomes[0], outcomes[1:]
		return err
	}})[0]
	if row := atMost(result.Row{Ours: f.median(lastArrival)}, 2); row.Met || !math.IsNaN(row.Ours) {
		t.Fatalf("got %+v", row)
	}
}

func TestTheZoneShowsTheTimeAskedFor(t *testing.T) {
	dir := t.TempDir()
	for hour := range 24 {
		at := time.Date(2026, 3, 1, hour, 17, 43, 0, time.UTC)
		if err := writeZone(dir, zoneOffset(opening, at)); err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile(filepath.Join(dir, zoneName))
		zone, err := time.LoadLocationFromTZData(zoneName, data)
		if err != nil {
			t.Fatal(err)
		}
		if shown := at.In(zone).Format(time.TimeOnly); shown != "07:00:00" {
			t.Errorf("at %v it shows %s", at, shown)
		}
	}
}
