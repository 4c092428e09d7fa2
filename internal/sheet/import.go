package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Result is what an import did, or in a dry run would do. Unless OK, nothing
// was applied and Problems says why.
type Result struct {
	OK     bool `json:"ok"`
	DryRun bool `json:"dry_run"`
	// These count devices and groups' schedules.
	Created   int `json:"created"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`

	Changes  []Change  `json:"changes"`
	Notes    []string  `json:"notes,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
}

// Refusal is the result for a sheet with problems.
func Refusal(problems []Problem, dryRun bool) Result {
	return Result{DryRun: dryRun, Changes: []Change{}, Problems: listed(problems)}
}

// Change is how one device, or else one group's schedule, differs from what was stored.
type Change struct {
	Row     int               `json:"row"`
	Device  devices.ID        `json:"device,omitempty"`
	Group   devices.GroupName `json:"group,omitempty"`
	Created bool              `json:"created"`
	Fields  []Difference      `json:"fields"`
}

// Difference is one value before and after; "" means that there is none.
type Difference struct {
	Field Column `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// Windows stands in a [Difference] for the days, on and off of all an entry's rows.
const Windows Column = "windows"

// Gateway is what an import needs of a [gateway.Gateway].
type Gateway interface {
	Records() gateway.Records
	Check([]gateway.Change) []gateway.Objection
	Submit(gateway.Request) <-chan gateway.Reply
}

// Import applies all of a sheet or none of it. What is stored already is not
// sent again, so its revision is not marked as modified.
func Import(g Gateway, s Sheet, dryRun bool, source store.Source) Result {
	p := proposal{sheet: &s, records: g.Records(), result: Result{OK: true, DryRun: dryRun, Changes: []Change{}, Notes: s.Notes}}
	p.stored = make(map[devices.ID]int, len(p.records.Devices))
	for i, device := range p.records.Devices {
		p.stored[device.ID] = i
	}
	problems := slices.Clone(s.Problems)
	for i := range s.Entries {
		e := &s.Entries[i]
		if err := e.validate(); err == nil {
			p.add(e)
		} else if len(s.Problems) == 0 {
			problems = append(problems, Problem{Row: e.Row, Message: err.Error()})
		}
	}
	if problems = append(problems, p.objections(g)...); len(problems) > 0 {
		return Refusal(problems, dryRun)
	}
	if !dryRun && len(p.changes) > 0 {
		if reply := <-g.Submit(gateway.Request{Verb: gateway.VerbImport, Source: source, Changes: p.changes}); !reply.OK {
			return Refusal([]Problem{{Message: reply.Error.Error()}}, dryRun)
		}
	}
	return p.result
}

// validate holds an entry that came as JSON to the rules that [Read] keeps.
func (e *Entry) validate() error {
	if e.Device == "" && (e.Group == "" || e.Schedule == nil) {
		return errors.New("is neither a device nor a group's schedule")
	}
	again := blankEntry()
	for _, c := range allColumns {
		if slices.Contains(windowColumns, c) || e.text(c) == "" {
			continue
		}
		if err := fields[c].read(&again, e.text(c)); err != nil {
			return fmt.Errorf("%s: %w", c, err)
		}
	}
	if e.Schedule == nil {
		return nil
	}
	again.Schedule.Windows = e.Schedule.Windows
	if len(e.Schedule.Windows) > schedule.MaxWindows || !again.Schedule.Equal(e.Schedule) {
		return errors.New("the schedule is not well formed")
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
	sheet   *Sheet
	records gateway.Records
	stored  map[devices.ID]int // indexes of records.Devices
	changes []gateway.Change
	origins []*Entry // of each change
	result  Result
}

func (p *proposal) add(e *Entry) {
	change := Change{Row: e.Row, Device: e.Device, Fields: []Difference{}}
	old := Entry{Device: e.Device, Profile: devices.Native}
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
	if p.sheet.has(Days) {
		p.addSchedule(&change, &old, *e)
	}
	for len(p.origins) < len(p.changes) {
		p.origins = append(p.origins, e)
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
	p.result.Changes = append(p.result.Changes, change)
}

// compare records a difference, and reports whether there is one.
func (c *Change) compare(field Column, from, to string) bool {
	if from != to {
		c.Fields = append(c.Fields, Difference{field, from, to})
	}
	return from != to
}

func (p *proposal) addDetails(change *Change, old *Entry, e Entry) {
	if !p.sheet.has(Profile) {
		e.Profile = old.Profile
	}
	e.dropImpliedTopic(p.records.Profiles)
	differs := func(c Column) bool { return p.sheet.has(c) && change.compare(c, old.text(c), e.text(c)) }
	set := gateway.SetDevice{
		Device:  e.Device,
		Name:    onlyIf(differs(Name), e.Name),
		Group:   onlyIf(differs(Group), e.Group),
		Circuit: onlyIf(differs(Circuit), e.Circuit),
		Profile: onlyIf(differs(Profile), e.Profile),
		Topic:   onlyIf(differs(Topic), e.Topic),
		Watts:   onlyIf(differs(Watts), e.Watts),
	}
	if set.Profile != nil && p.sheet.has(Topic) {
		set.Topic = &e.Topic // the new profile must accept it too
	}
	if change.Created || len(change.Fields) > 0 {
		p.changes = append(p.changes, set)
	}
}

func onlyIf[T any](wanted bool, value T) *T {
	if !wanted {
		return nil
	}
	return &value
}

func (p *proposal) addSchedule(change *Change, old *Entry, e Entry) {
	known := len(change.Fields)
	if !sameWindows(old.Schedule, e.Schedule) {
		change.compare(Windows, describeWindows(old.Schedule), describeWindows(e.Schedule))
	}
	if e.Schedule == nil {
		if old.Schedule != nil {
			p.changes = append(p.changes, gateway.DeleteDevice{Device: e.Device, OnlySchedule: true})
		}
		return
	}
	before := Entry{Schedule: cmp.Or(old.Schedule, blankEntry().Schedule)}
	after := blankEntry()
	after.Schedule.Windows = e.Schedule.Windows
	for _, c := range settingColumns {
		text := before.text(c)
		if p.sheet.has(c) && change.compare(c, text, e.text(c)) {
			text = e.text(c)
		}
		if text != "" {
			_ = fields[c].read(&after, text) // both schedules are valid
		}
	}
	if len(change.Fields) > known {
		p.changes = append(p.changes, gateway.SetSchedule{Device: e.Device, Group: change.Group, Schedule: *after.Schedule})
	}
}

// sameWindows ignores their order, so that sorting a sheet changes nothing.
func sameWindows(a, b *schedule.Schedule) bool {
	if a == nil || b == nil {
		return a == b
	}
	sorted := func(s *schedule.Schedule) []schedule.Window {
		return slices.SortedFunc(slices.Values(s.Windows), func(v, w schedule.Window) int {
			return cmp.Or(cmp.Compare(v.Days, w.Days), cmp.Compare(v.On, w.On), cmp.Compare(v.Off, w.Off))
		})
	}
	return slices.Equal(sorted(a), sorted(b))
}

func describeWindows(s *schedule.Schedule) string {
	if s == nil {
		return ""
	}
	return cmp.Or(join(s.Windows, "; "), "always off")
}

// objections places the gateway's refusals in the sheet, except in cells that have a problem already.
func (p *proposal) objections(g Gateway) (problems []Problem) {
	reported := map[Problem]bool{}
	for _, known := range p.sheet.Problems {
		reported[Problem{Row: known.Row, Column: known.Column}] = true
	}
	for _, objection := range g.Check(p.changes) {
		key, _, _ := strings.Cut(objection.Field, "[")
		column := Column(key)
		problem := Problem{Row: p.origins[objection.Item].rowOf(column), Column: cmp.Or(p.sheet.Headers[column], key)}
		if !reported[problem] {
			problem.Message = objection.Message
			problems = append(problems, problem)
		}
	}
	return problems
}
