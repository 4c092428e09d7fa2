//go:build !peer

package main

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/bench/aged"
)

func TestAnAgedSiteAnswersThroughEachWayIn(t *testing.T) {
	if _, err := os.Stat(mosquittoProgram()); err != nil {
		t.Skip("it needs Mosquitto")
	}
	b := &bench{dir: t.TempDir()}
	b.program = filepath.Join(b.dir, "tapwheel")
	if err := build("go", "build", "-C", "..", "-o", b.program, "./cmd/tapwheel"); err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	rows, err := aged.Run(aged.Options{
		Sizes: []int{100}, Only: regexp.MustCompile("^(why|lock|bridge restart|upload),"), Runs: 1, Dir: b.dir, NewBox: b.newAgedBox, Out: &table,
	})
	if err != nil || len(rows) != 1 || math.IsNaN(rows[0].Ours) || rows[0].Ours <= 0 || strings.Count(table.String(), "\nwhy ") != 4 {
		t.Fatalf("got %+v and %v, after\n%s", rows, err, table.String())
	}
}
