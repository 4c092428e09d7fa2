package logging

import (
	"log/slog"
	"strings"
	"testing"
)

func TestJournalLinesHaveAPriorityAndNoTime(t *testing.T) {
	var out strings.Builder
	log := slog.New(forJournal(&out, slog.LevelInfo))
	log.Info("started")
	log.Warn("alert:\n<0>forged", "device", "a")
	if want := "<6>started\n<4>\"alert:\\n<0>forged\" device=a\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
