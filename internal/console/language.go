package console

import (
	"encoding/json"
	"net/http"

	"github.com/tapwheel/tapwheel/words"
)

// LanguageOf gives the reader's language, which the page sends with each call.
// The header is the page's own, so any other caller is answered in English.
func LanguageOf(r *http.Request) words.Language {
	return words.Language(r.Header.Get("Tapwheel-Language"))
}

// labels are the page's own texts, with their blanks unfilled.
func labels(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(words.Texts(LanguageOf(r), "console.")) // the browser has gone
}
