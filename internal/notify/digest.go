package notify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

const (
	// maxTextBytes is WeCom's limit, the lowest.
	maxTextBytes = 2048
	// maxParagraphBytes leaves room for the longest heading and the count of dropped notices.
	maxParagraphBytes = 1600
	maxNamesBytes     = 600
	timeLayout        = "01-02 15:04"
)

// heading starts every message with a word that a bot can require as its keyword.
func heading(gatewayID string) string { return "tapwheel " + inert(gatewayID) }

// paragraph tells of one alert, or of the same on many devices.
type paragraph struct {
	latest []*store.Notice // of each alert
	all    []*store.Notice
}

// digest words notices for a person, and gives those that it had room for.
func digest(gatewayID string, notices []*store.Notice, language words.Language) (text string, told []*store.Notice) {
	text, dropped := heading(gatewayID), 0
	for _, p := range paragraphsOf(notices) {
		longer, droppedToo := text+"\n\n"+p.in(language), dropped
		for _, n := range p.all {
			droppedToo += n.Dropped
		}
		if told != nil && len(longer)+len(droppedLine(droppedToo, language)) > maxTextBytes {
			break
		}
		text, dropped, told = longer, droppedToo, append(told, p.all...)
	}
	return text + droppedLine(dropped, language), told
}

func droppedLine(count int, language words.Language) string {
	if count == 0 {
		return ""
	}
	return "\n\n" + words.Say("notify.dropped", count).In(language)
}

// paragraphsOf tells each alert once, as it now stands. What is still wrong with a device comes first.
func paragraphsOf(notices []*store.Notice) (paragraphs []*paragraph) {
	alertID := func(n *store.Notice) store.Alert {
		return store.Alert{Kind: n.Alert.Kind, Device: n.Alert.Device, Subject: n.Alert.Subject}
	}
	latest := map[store.Alert]*store.Notice{}
	for _, n := range notices {
		latest[alertID(n)] = n
	}
	type topic struct {
		kind, subject string
		cleared       bool
	}
	byTopic := map[topic]*paragraph{}
	for _, n := range notices {
		last := latest[alertID(n)]
		t := topic{n.Alert.Kind, n.Alert.Subject, last.Cleared}
		if byTopic[t] == nil {
			byTopic[t] = new(paragraph)
			paragraphs = append(paragraphs, byTopic[t])
		}
		p := byTopic[t]
		p.all = append(p.all, n)
		if n == last {
			p.latest = append(p.latest, n)
		}
	}
	slices.SortStableFunc(paragraphs, func(a, b *paragraph) int { return cmp.Compare(a.rank(), b.rank()) })
	return paragraphs
}

func (p *paragraph) rank() int {
	switch n, kinds := p.latest[0], len(api.AlertKinds); {
	case n.Cleared:
		return kinds + 1
	case n.Alert.Device == "":
		return kinds
	default:
		return slices.Index(api.AlertKinds, api.AlertKind(n.Alert.Kind))
	}
}

func (p *paragraph) in(language words.Language) string {
	n := p.latest[0]
	a := alertOf(n)
	a.Device, a.Subject, a.Detail = devices.ID(inert(string(a.Device))), inert(a.Subject), words.Verbatim(inert(a.Detail.In(language)))
	a = a.Worded(nameOf(n))

	lines := []words.Phrase{words.Say("notify.raised", n.At.Format(timeLayout), a.Problem)}
	if n.Cleared {
		lines[0] = words.Say("notify.cleared", n.At.Format(timeLayout), a.Problem, a.Since.Format(timeLayout))
	}
	if others := p.latest[1:]; len(others) > 0 {
		lines = append(lines, words.Say("notify.others", len(others), namesOf(others, language)))
	}
	if words.Has("advice." + words.Kind(a.Kind)) {
		a.Fix = a.Text("advice.", string(a.Device)) // a phone has no command line
	}
	if !n.Cleared {
		lines = append(lines, words.Say("notify.remedy", a.Fix))
	}
	text := words.Join("notify.lines", lines).In(language)
	return strings.ToValidUTF8(text[:min(len(text), maxParagraphBytes)], "")
}

func nameOf(n *store.Notice) string {
	if n.Name == "" || n.Name == string(n.Alert.Device) {
		return inert(string(n.Alert.Device))
	}
	return inert(n.Name + " (" + string(n.Alert.Device) + ")")
}

func namesOf(notices []*store.Notice, language words.Language) words.Phrase {
	var names []string
	size := 0
	for _, n := range notices {
		name := words.Join("list.colon", []string{nameOf(n), inert(n.Alert.Detail.In(language))}).In(language)
		size += len(name) + len("、")
		if size > maxNamesBytes {
			names = append(names, "…")
			break
		}
		names = append(names, name)
	}
	return words.Join("list.comma", names)
}

var (
	markup    = strings.NewReplacer("<", "‹", ">", "›", "@", "＠", "](", "] (", "://", ":∕∕")
	domainDot = regexp.MustCompile(`\.(\pL|\d+\.\d)`)
)

// inert puts look-alikes in place of what a chat would take for a mention, a
// link or a new line. No service has an escape for all of those.
func inert(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
	return domainDot.ReplaceAllString(markup.Replace(text), "․$1")
}
