package explain

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// Page is an explanation in words, for the console.
type Page struct {
	// Lines are pairs of a label and a text.
	Lines [][2]string `json:"lines"`
	// Texts word each of the rules and then each of the bookings, without remedies.
	Texts []string `json:"texts"`
}

// WhyIn words an explanation.
func WhyIn(language words.Language, e api.Explanation) Page {
	var p Page
	for _, line := range Why(e, page) {
		p.Lines = append(p.Lines, [2]string{line.Label.In(language), sentence(language, line.Text)})
	}
	for _, rule := range slices.Concat(e.Rules, e.Bookings) {
		p.Texts = append(p.Texts, sentence(language, why{e, page}.rule(rule)))
	}
	return p
}

func sentence(language words.Language, text words.Phrase) string {
	return capital(words.Say("sentence", text).In(language))
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// Site is the gateway with its alerts in words, for the console.
type Site struct {
	api.Site
	Alerts []Alert `json:"alerts"`
}

// Alert calls its device by name, and points to no command that the page has a button for.
type Alert struct {
	api.Alert
	Title  string `json:"title"`
	Advice string `json:"advice"`
	// Clears says how it ends: the catalogue's "clears.KIND", else "clears".
	Clears string `json:"clears"`
}

// SiteIn words a site's alerts.
func SiteIn(language words.Language, site api.Site) Site {
	return Site{site, AlertsIn(language, site.Alerts, site.Names)}
}

// AlertsIn words alerts, with their devices' names. The catalogue's "advice.KIND" stands in for "remedy.KIND".
func AlertsIn(language words.Language, alerts []api.Alert, names map[devices.ID]string) []Alert {
	worded := []Alert{}
	for _, a := range alerts {
		clears := "clears." + words.Kind(a.Kind)
		if !words.Has(clears) {
			clears = "clears"
		}
		name := cmp.Or(names[a.Device], string(a.Device))
		title, advice := a.Text("alert.", name).In(language), a.Text("advice.", name)
		if name == "" || !strings.HasPrefix(title, name) {
			title = capital(title)
		}
		if !words.Has(advice.Kind()) {
			advice = a.Fix
		}
		worded = append(worded, Alert{a.In(language), title, sentence(language, advice) + aside(a.Detail).In(language), sentence(language, words.Say(clears))})
	}
	return worded
}

// Entry is a line of history with its detail as plain text, and its words for the console.
type Entry struct {
	store.Entry
	Title string `json:"title"`
	About string `json:"about"`
}

// HistoryIn words entries. A title is the catalogue's "entry.KIND", which takes the state.
func HistoryIn(language words.Language, entries []store.Entry) []Entry {
	worded := make([]Entry, len(entries))
	for i, e := range api.HistoryIn(language, entries) {
		title := words.Say("entry."+words.Kind(e.Kind), e.State)
		if e.Kind == api.EntryOverride && e.State == devices.None {
			title = words.Say("entry.auto")
		}
		var reason, group words.Phrase
		if e.Reason != "" {
			reason = words.Say("console.reason." + words.Kind(e.Reason))
		}
		if e.Group != "" {
			group = words.Say("console.group.named", e.Group)
		}
		about := []string{reason.In(language), group.In(language), e.Detail.String(), e.By, words.Term(e.Source).In(language)}
		about = slices.DeleteFunc(about, func(part string) bool { return part == "" })
		worded[i] = Entry{e, title.In(language), strings.Join(about, " · ")}
	}
	return worded
}
