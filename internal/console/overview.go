package console

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/bars"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// pageSize bounds what one answer draws, and so how long it holds the gateway.
const pageSize = 50

// filter names a set of devices.
type filter string

type namedFilter struct {
	name   filter
	passes func(*api.Summary) bool
}

var filters = []namedFilter{
	{"all", func(*api.Summary) bool { return true }},
	{"on", isOn},
	{"off", func(g *api.Summary) bool { return g.Wanted == devices.Off && g.Confirmed }},
	{"manual", func(g *api.Summary) bool {
		return g.Reason == devices.ReasonLock || g.Reason == devices.ReasonButton || g.Reason == devices.ReasonOverride
	}},
	{"attention", func(g *api.Summary) bool { return g.Troubled || mayBeLive(g) }},
}

func isOn(g *api.Summary) bool { return g.Wanted == devices.On || g.Reported == devices.On }

// mayBeLive says that a device is meant to be off, and has not confirmed it.
func mayBeLive(g *api.Summary) bool { return g.Wanted == devices.Off && !g.Confirmed }

// paging places a page, counted from 1, in all that matched.
type paging struct {
	Page    int `json:"page"`
	Pages   int `json:"pages"`
	Matched int `json:"matched"`
}

// pagingOf places the page asked for, or the nearest that exists.
func pagingOf(matched int, c service.Call) paging {
	p := paging{Pages: max(1, (matched+pageSize-1)/pageSize), Matched: matched}
	asked, _ := strconv.Atoi(c.Query("page"))
	p.Page = min(max(asked, 1), p.Pages)
	return p
}

func pageOf[T any](all []T, c service.Call) ([]T, paging) {
	p := pagingOf(len(all), c)
	return all[(p.Page-1)*pageSize : min(p.Page*pageSize, len(all))], p
}

// search is words that must all be found, in any case and at any width.
type search []string

func fold(text string) string { return strings.ToLower(width.Fold.String(text)) }

func searchOf(c service.Call) search {
	const maxWords = 16
	terms := strings.Fields(fold(c.Query("q")))
	return terms[:min(len(terms), maxWords)]
}

func (s search) finds(texts ...string) bool {
	if len(s) == 0 {
		return true
	}
	text := fold(strings.Join(texts, " "))
	return !slices.ContainsFunc(s, func(word string) bool { return !strings.Contains(text, word) })
}

type overview struct {
	paging
	// Counts is what each filter would leave of the search.
	Counts   map[filter]int `json:"counts"`
	Sections []section      `json:"sections"`
}

// section is a group's rows on one page. Matched counts those on other pages too.
type section struct {
	Group   devices.GroupName `json:"group"`
	Matched int               `json:"matched"`
	Rows    []row             `json:"rows"`
}

type row struct {
	api.DeviceStatus
	Troubled   bool      `json:"troubled"`
	BrokerDown bool      `json:"broker_down"`
	Now        time.Time `json:"now"` // in its schedule's zone
	Today      bars.Day  `json:"today"`
}

func (s server) overview(c service.Call) (any, *api.Error) {
	query, sought := c.URL.Query(), searchOf(c)
	group, name := devices.GroupName(query.Get("group")), cmp.Or(filter(query.Get("show")), "all")
	show := slices.IndexFunc(filters, func(f namedFilter) bool { return f.name == name })
	if show < 0 {
		return nil, api.Refuse(api.CodeInvalid, "show", words.Say("page.filter", query.Get("show")))
	}
	first := leaders{room: pagingOf(math.MaxInt32/4, c).Page * pageSize} // how many will match is not yet known
	sizes, counts := map[devices.GroupName]int{}, make([]int, len(filters))
	for g := range s.Gateway.Summaries() {
		if (group != "" && g.Group != group) || !sought.finds(string(g.Device), g.Name, string(g.Group)) {
			continue
		}
		for i, f := range filters {
			if f.passes(g) {
				counts[i]++
			}
		}
		if filters[show].passes(g) {
			sizes[g.Group]++
			first.offer(g)
		}
	}
	shown := overview{paging: pagingOf(counts[show], c), Counts: map[filter]int{}, Sections: []section{}}
	for i, f := range filters {
		shown.Counts[f.name] = counts[i]
	}
	for _, g := range first.inOrder()[(shown.Page-1)*pageSize:] {
		d, exists := s.Gateway.Device(g.Device)
		if !exists {
			continue
		}
		if n := len(shown.Sections); n == 0 || shown.Sections[n-1].Group != g.Group {
			shown.Sections = append(shown.Sections, section{Group: g.Group, Matched: sizes[g.Group]})
		}
		last := &shown.Sections[len(shown.Sections)-1]
		last.Rows = append(last.Rows, row{d.Why.Status, g.Troubled, d.Why.BrokerDown, d.Why.At, bars.Of(d).Days(0, 1)[0]})
	}
	return shown, nil
}

type groupList struct {
	paging
	Groups []groupRow `json:"groups"`
}

// members counts the devices of a group.
type members struct {
	Devices int `json:"devices"`
	// Own counts those that have a schedule of their own.
	Own int `json:"own"`
}

type groupRow struct {
	Name devices.GroupName `json:"name"`
	ETag api.ETag          `json:"etag"`
	members
	On int `json:"on"`
	// Unsure counts those that are not on by anyone's word, but have not confirmed off.
	Unsure   int                `json:"unsure"`
	Schedule *schedule.Schedule `json:"schedule"`
	Now      time.Time          `json:"now"`
	Today    bars.Day           `json:"today"`
	Switches []api.Replaced     `json:"switches"`
}

func (s server) groups(c service.Call) (any, *api.Error) {
	names := s.Gateway.GroupNames()
	slices.SortFunc(names, natural)
	sought := searchOf(c)
	names, at := pageOf(slices.DeleteFunc(names, func(name devices.GroupName) bool { return !sought.finds(string(name)) }), c)
	rows, byName := make([]groupRow, len(names)), map[devices.GroupName]*groupRow{}
	for i, name := range names {
		group, _ := s.Gateway.Group(name)
		p := bars.OfSchedule(group.Followed, s.Gateway.Now())
		rows[i] = groupRow{Name: name, ETag: group.ETag, members: members{group.Members, group.Own}, Schedule: group.Followed.Schedule, Now: p.Now(), Today: p.Days(0, 1)[0]}
		rows[i].Switches, byName[name] = group.Switches, &rows[i]
	}
	for g := range s.Gateway.Summaries() {
		if group := byName[g.Group]; group != nil {
			if isOn(g) {
				group.On++
			} else if mayBeLive(g) {
				group.Unsure++
			}
		}
	}
	return groupList{at, rows}, nil
}
