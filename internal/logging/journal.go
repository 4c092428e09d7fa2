package logging

import (
	"bytes"
	"io"
	"log/slog"
	"slices"
)

// priorities has the journal's mark for the start of each level's lines.
var priorities = map[string]string{"level=DEBUG": "<7>", "level=INFO": "<6>", "level=WARN": "<4>", "level=ERROR": "<3>"}

// forJournal gives a handler whose lines have a priority in place of a level,
// and no time, since the journal adds its own.
func forJournal(out io.Writer, level slog.Level) slog.Handler {
	return slog.NewTextHandler(prioritised{out}, &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}})
}

type prioritised struct{ io.Writer }

func (p prioritised) Write(line []byte) (int, error) {
	level, rest, _ := bytes.Cut(line, []byte(" msg="))
	_, err := p.Writer.Write(slices.Concat([]byte(priorities[string(level)]), rest))
	return len(line), err
}
