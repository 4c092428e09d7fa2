// Package logging makes the gateway's log, which never makes its caller wait:
// a journal on a stalled disk must not hold up a command.
package logging

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-systemd/v22/journal"
)

const (
	maxWaitingLines = 1024
	flushTimeout    = time.Second
)

// New returns a logger, and a function that writes what still waits. Lines
// that out is too slow for are dropped and counted.
func New(out io.Writer, level slog.Level) (log *slog.Logger, flush func()) {
	q := &queue{lines: make(chan line, maxWaitingLines)}
	go q.drain(out)
	if toJournal, _ := journal.StderrIsJournalStream(); toJournal && out == os.Stderr {
		return slog.New(forJournal(q, level)), q.flush
	}
	return slog.New(slog.NewTextHandler(q, &slog.HandlerOptions{Level: level})), q.flush
}

type queue struct {
	lines   chan line
	dropped atomic.Int64
}

type line struct {
	text []byte
	last chan struct{} // if set, closed when all before it is written
}

func (q *queue) Write(text []byte) (int, error) {
	select {
	case q.lines <- line{text: slices.Clone(text)}:
	default:
		q.dropped.Add(1)
	}
	return len(text), nil
}

func (q *queue) drain(out io.Writer) {
	for l := range q.lines {
		if n := q.dropped.Swap(0); n > 0 {
			fmt.Fprintf(out, "%d log lines were dropped, as they came faster than they could be written\n", n)
		}
		if l.last != nil {
			close(l.last)
			return
		}
		_, _ = out.Write(l.text) // there is nowhere to report a failure
	}
}

func (q *queue) flush() {
	written, overdue := make(chan struct{}), time.After(flushTimeout)
	select {
	case q.lines <- line{last: written}:
	case <-overdue:
		return
	}
	select {
	case <-written:
	case <-overdue:
	}
}
