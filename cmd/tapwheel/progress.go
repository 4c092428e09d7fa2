package main

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const (
	// progressAfter is how long work may take before it is worth a word.
	progressAfter = 500 * time.Millisecond
	progressEvery = 100 * time.Millisecond
	eraseLine     = "\r\x1b[K"
)

// progress keeps one line on a terminal up to date during long work.
type progress struct {
	step atomic.Pointer[string]
	// stop erases the line. Call it once, before printing anything else.
	stop func()
}

// startProgress shows nothing unless w is a terminal.
func startProgress(w io.Writer, step string) *progress {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return &progress{stop: func() {}}
	}
	return drawProgress(w, step)
}

func drawProgress(w io.Writer, step string) *progress {
	began, quit, done := time.Now(), make(chan struct{}), make(chan struct{})
	p := &progress{stop: func() { close(quit); <-done }}
	p.step.Store(&step)
	go func() {
		defer close(done)
		last := ""
		for wait := progressAfter; ; wait = progressEvery {
			select {
			case <-quit:
				fmt.Fprint(w, last)
				return
			case <-time.After(wait):
				fmt.Fprintf(w, "%s%s (%.1f s)", eraseLine, *p.step.Load(), time.Since(began).Seconds())
				last = eraseLine
			}
		}
	}()
	return p
}

// say names the step that is under way.
func (p *progress) say(format string, args ...any) { p.step.Store(new(fmt.Sprintf(format, args...))) }
