package service

import (
	"io"
	"net/http"

	"github.com/tapwheel/tapwheel/words"
)

// stream is an answer too long to hold. An error before its first byte is a refusal.
// A later one breaks the connection, so that a part cannot pass for the whole.
func stream(language words.Language, send func(http.ResponseWriter) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		watched := &watchedWriter{ResponseWriter: w}
		refusal := unavailable(send(watched))
		if refusal != nil && watched.begun {
			panic(http.ErrAbortHandler)
		}
		if refusal != nil {
			w.Header().Del("Content-Length")
			w.Header().Del("Content-Disposition")
			Fail(w, refusal.Code.HTTPStatus(), refusal.In(language))
		}
	})
}

type watchedWriter struct {
	http.ResponseWriter
	begun bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.begun = true
	return w.ResponseWriter.Write(p)
}

// Unwrap is for [http.ResponseController].
func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// jsonList writes one list in parts.
type jsonList struct {
	w     http.ResponseWriter
	begun bool
}

// add takes a slice that is not nil.
func (l *jsonList) add(items any) error {
	text := encode(items)
	if len(text) == len("[]") {
		return nil
	}
	if l.begun {
		text[0] = ','
	}
	l.begun = true
	l.w.Header().Set("Content-Type", "application/json")
	_, err := l.w.Write(text[:len(text)-1])
	return err
}

func (l *jsonList) end() error {
	if !l.begun {
		writeJSON(l.w, http.StatusOK, []any{})
		return nil
	}
	_, err := io.WriteString(l.w, "]\n")
	return err
}
