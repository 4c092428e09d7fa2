package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsOnlyLongWorkOnATerminal(t *testing.T) {
	for _, c := range []struct {
		name     string
		terminal bool
		takes    time.Duration
		want     string
	}{
		{"short", true, 450 * time.Millisecond, ""},
		{"long", true, 650 * time.Millisecond, eraseLine + "row 7 (0.5 s)" + eraseLine + "row 7 (0.6 s)" + eraseLine},
		{"piped", false, time.Minute, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			var shown strings.Builder
			start := startProgress
			if c.terminal {
				start = drawProgress
			}
			p := start(&shown, "opening")
			p.say("row %d", 7)
			time.Sleep(c.takes)
			if p.stop(); shown.String() != c.want {
				t.Errorf("%s: showed %q, want %q", c.name, shown.String(), c.want)
			}
		})
	}
}
