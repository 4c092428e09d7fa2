package sheet

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// Gateway is what an import needs of a [gateway.Gateway].
type Gateway interface {
	Records() api.Records
	Review([]api.Change) api.Review
	Submit(api.Request) <-chan api.Reply
}

// Import applies all of a sheet or none of it. What is stored already is not
// sent again, so its revision is not marked as modified. It is refused if
// something that it would change is changed by another while it works.
func Import(g Gateway, s Sheet, dryRun bool, actor api.Actor) Result {
	p := propose(g, &s)
	if dryRun || len(p.problems) > 0 {
		return p.review(g, dryRun)
	}
	return p.apply(g, actor)
}

// ImportAsShown applies a sheet only if that makes just the changes of the dry
// run that had a digest. Otherwise it gives a new dry run, marked as outdated.
func ImportAsShown(g Gateway, s Sheet, shown Digest, actor api.Actor) Result {
	p := propose(g, &s)
	if len(p.problems) > 0 || p.result.Digest() != shown {
		p.result.Outdated = true
		return p.review(g, false)
	}
	return p.apply(g, actor)
}

func propose(g Gateway, s *Sheet) *proposal {
	p := &proposal{sheet: s, records: g.Records(), result: Result{OK: true, DryRun: true, Changes: make([]Change, 0, len(s.Entries)), Notes: slices.Clone(s.Notes)}}
	p.groupETags = sync.OnceValue(p.records.GroupETags)
	p.stored = make(map[devices.ID]int, len(p.records.Devices))
	for i, device := range p.records.Devices {
		p.stored[device.ID] = i
	}
	p.problems = slices.Clone(s.Problems)
	for i := range s.Entries {
		e := &s.Entries[i]
		_, exists := p.stored[e.Device]
		switch err := e.validate(); {
		case err != nil && len(s.Problems) == 0:
			p.problems = append(p.problems, Problem{Row: e.Row, Message: words.Of(err)})
		case err != nil:
		case e.Heading == Likely && !exists:
			p.problems = append(p.problems, Problem{e.Row, s.Headers[Device], words.Say("sheet.row.heading", e.Device)})
		default:
			p.add(e)
		}
	}
	return p
}

// review gives the dry run, or all the problems.
func (p *proposal) review(g Gateway, dryRun bool) Result {
	review := g.Review(p.changes)
	if problems := append(p.problems, p.place(review.Objections)...); len(problems) > 0 {
		return Refusal(problems, dryRun)
	}
	return p.warned(review.Warnings)
}

// warned gives the result with the gateway's warnings, by row.
func (p *proposal) warned(warnings []api.Warning) Result {
	for _, w := range warnings {
		p.warn(p.origins[w.Item], w.Code, w.Phrase())
	}
	slices.SortStableFunc(p.result.Warnings, func(a, b Warning) int { return a.compare(b.Problem) })
	return p.result
}

func (p *proposal) warn(e *Entry, code api.WarningCode, message words.Phrase) {
	switch n := len(p.result.Warnings); {
	case n < MaxProblems:
		p.result.Warnings = append(p.result.Warnings, Warning{code, Problem{Row: e.Row, Message: message}})
	case n == MaxProblems:
		p.result.Warnings = append(p.result.Warnings, Warning{warnUnlisted, Problem{Message: words.Say("sheet.limit.warnings", MaxProblems)}})
	}
}

func (p *proposal) apply(g Gateway, actor api.Actor) Result {
	p.result.DryRun = false
	if len(p.changes) == 0 {
		return p.result
	}
	reply := <-g.Submit(api.Request{Verb: api.VerbImport, Actor: actor, Changes: p.changes})
	if reply.OK {
		return p.warned(reply.Warnings)
	}
	// A reply names no row, but a review does.
	if problems := p.place(g.Review(p.changes).Objections); len(problems) > 0 {
		return Refusal(problems, false)
	}
	return Refusal([]Problem{{Message: reply.Error.Phrase()}}, false)
}

// validate holds an entry that came as JSON to the rules that [Read] keeps.
func (e *Entry) validate() error {
	if e.Device == "" && (e.Group == "" || e.Schedule == nil) {
		return words.Say("sheet.entry.neither")
	}
	again := blankEntry()
	for _, c := range fieldColumns {
		text := e.text(c)
		if text == "" {
			continue
		}
		if err := fields[c].read(&again, text); err != nil {
			return words.Say("list.colon", c.title(), err)
		}
	}
	if e.Schedule == nil {
		return nil
	}
	again.Schedule.Windows = e.Schedule.Windows
	if len(e.Schedule.Windows) > schedule.MaxWindows || !again.Schedule.Equal(e.Schedule) {
		return words.Say("sheet.entry.schedule")
	}
	for _, window := range e.Schedule.Windows {
		if err := window.Validate(); err != nil {
			return err
		}
	}
	return nil
}

// proposal is the changes that would make a gateway agree with a sheet.
type proposal struct {
	sheet      *Sheet
	records    api.Records
	stored     map[devices.ID]int // indexes of records.Devices
	groupETags func() map[devices.GroupName]api.ETag
	changes    []api.Change
	origins    []*Entry     // of each change
	fields     []Difference // room to compare an entry in
	problems   []Problem    // that need no gateway to see
	result     Result
}

func (p *proposal) add(e *Entry) {
	change := Change{Row: e.Row, Device: e.Device, Fields: p.fields[:0]}
	old := Entry{Device: e.Device, Details: devices.Details{Address: devices.Address{Profile: devices.Native}}}
	first := len(p.changes)
	if e.Device == "" {
		old.Schedule = p.records.Groups[e.Group]
		change.Group, change.Created = e.Group, old.Schedule == nil
	} else {
		index, exists := p.stored[e.Device]
		if change.Created = !exists; exists {
			old = entryOf(p.records.Devices[index], p.records.Profiles)
		}
		p.addDetails(&change, &old, *e)
	}
	if p.sheet.has(On) {
		p.addSchedule(&change, &old, *e)
	}
	if !change.Created {
		// The schedule goes first, so that it cannot undo the calendars that a device keeps on leaving its group.
		slices.Reverse(p.changes[first:])
	} else if e.Heading != "" {
		p.warn(e, warnHeading, words.Say("sheet.warning.heading", e.Device))
	}
	if len(p.changes) > first {
		change.etag = p.etagOf(e)
	}
	for i := first; i < len(p.changes); i++ {
		p.changes[i], p.origins = api.Expecting(change.etag, p.changes[i]), append(p.origins, e)
	}
	switch {
	case change.Created:
		p.result.Created++
	case len(change.Fields) > 0:
		p.result.Changed++
	default:
		p.result.Unchanged++
		return
	}
	p.fields, change.Fields = change.Fields, append([]Difference{}, change.Fields...)
	p.result.Changes = append(p.result.Changes, change)
}

// etagOf is empty for a device or group that does not exist.
func (p *proposal) etagOf(e *Entry) api.ETag {
	if e.Device == "" {
		return p.groupETags()[e.Group]
	}
	if index, exists := p.stored[e.Device]; exists {
		return p.records.DeviceETag(p.records.Devices[index])
	}
	return ""
}

// compare records a difference, and reports whether there is one.
func (c *Change) compare(field Column, from, to string) bool {
	if from != to {
		c.Fields = append(c.Fields, Difference{Field: field, From: from, To: to})
	}
	return from != to
}

func (p *proposal) addDetails(change *Change, old *Entry, e Entry) {
	if !p.sheet.has(Profile) {
		e.Profile = old.Profile
	}
	e.dropImpliedTopic(p.records.Profiles)
	set := api.SetDevice{Device: e.Device, Details: devices.Patch{}}
	for _, c := range detailColumns {
		if p.sheet.has(c) && change.compare(c, old.text(c), e.text(c)) {
			set.Details[devices.Key(c)] = e.text(c)
		}
	}
	if _, moves := set.Details[devices.KeyProfile]; moves && p.sheet.has(Topic) {
		set.Details[devices.KeyTopic] = e.Topic // the new profile must accept it too
	}
	if change.Created || len(change.Fields) > 0 {
		p.changes = append(p.changes, set)
	}
}

func (p *proposal) addSchedule(change *Change, old *Entry, e Entry) {
	known := len(change.Fields)
	p.keepDating(old, &e)
	if !sameWindows(old.Schedule, e.Schedule) {
		change.compare(Windows, describeWindows(old.Schedule), describeWindows(e.Schedule))
	}
	if e.Schedule == nil {
		if old.Schedule != nil {
			p.changes = append(p.changes, api.DeleteDevice{Device: e.Device, OnlySchedule: true})
		}
		return
	}
	before := Entry{Schedule: cmp.Or(old.Schedule, blankEntry().Schedule)}
	after := *e.Schedule
	for _, c := range settingColumns {
		if p.sheet.has(c) {
			change.compare(c, before.text(c), e.text(c))
		} else {
			settings[c](&after, before.Schedule)
		}
	}
	if len(change.Fields) > known {
		p.changes = append(p.changes, api.SetSchedule{Device: e.Device, Group: change.Group, Schedule: after})
	}
}

// settings copies each of a schedule's settings.
var settings = map[Column]func(to, from *schedule.Schedule){
	Timezone:  func(to, from *schedule.Schedule) { to.Timezone = from.Timezone },
	Calendars: func(to, from *schedule.Schedule) { to.Calendars = from.Calendars },
	Enabled:   func(to, from *schedule.Schedule) { to.Enabled = from.Enabled },
	Ready:     func(to, from *schedule.Schedule) { to.Ready = from.Ready },
	WorkdayAs: func(to, from *schedule.Schedule) { to.WorkdayAs = from.WorkdayAs },
	Apply:     func(to, from *schedule.Schedule) { to.Apply = from.Apply },
}

// place puts the gateway's refusals in the sheet, one to a cell, except in cells that have a problem already.
func (p *proposal) place(objections []api.Objection) (problems []Problem) {
	reported := map[Problem]bool{}
	for _, known := range p.sheet.Problems {
		reported[Problem{Row: known.Row, Column: known.Column}] = true
	}
	for _, objection := range objections {
		e, message := p.origins[objection.Item], objection.Phrase()
		key, _, _ := strings.Cut(objection.Field, "[")
		column := Column(key)
		at := Problem{Row: e.rowOf(column), Column: p.sheet.Headers[column]}
		if at.Column == "" && slices.Contains(allColumns, column) {
			at.Column = key
		}
		if key == "if_match" || objection.Code == api.CodeNotFound && (column == Device || column == Group) {
			message = words.Say("sheet.row.raced", cmp.Or(string(e.Device), string(e.Group)))
		}
		if !reported[at] {
			reported[at], at.Message = true, message
			problems = append(problems, at)
		}
	}
	return problems
}
