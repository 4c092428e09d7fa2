package logging

import (
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
)

func TestStalledOutputBlocksNobodyAndCountsItsLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, stalled := io.Pipe()
		log, flush := New(stalled, slog.LevelInfo)
		log.Info("first")
		synctest.Wait()
		for range maxWaitingLines + 7 {
			log.Info("next")
		}
		go func() {
			flush()
			stalled.Close()
		}()
		text, _ := io.ReadAll(reader)
		if got := strings.Count(string(text), "msg=next"); got != maxWaitingLines || !strings.Contains(string(text), "\n7 log lines were dropped") {
			t.Errorf("got %d lines, starting %.200q", got, text)
		}
	})
}
