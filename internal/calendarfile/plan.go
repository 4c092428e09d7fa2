package calendarfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// Skip is how a file marks an event as no day off.
type Skip string

// The marks.
const (
	SkipObservance Skip = "observance"
	SkipHalfDay    Skip = "half_day"
	SkipUnmarked   Skip = "unmarked" // in a file that marks its days off
)

// Phrase says why the event is left out.
func (s Skip) Phrase() words.Phrase { return words.Say("calendarfile.skip." + words.Kind(s)) }

// Choice says which titles to take. The zero Choice takes what the files do not
// mark as no day off, and leaves doubts standing.
type Choice struct {
	// Only and Except each name a whole title, or else all titles that have that text in them.
	Only, Except []string
	// All settles every doubt in favour of taking the title.
	All bool
	// Ticked, unless nil, stands for the rest: it has one value for each of [Plan.Titles].
	Ticked []bool
}

// Title is the events that share a title, and are read alike.
type Title struct {
	Title string      `json:"title"`
	As    schedule.As `json:"as"`
	Taken bool        `json:"taken"`
	Skip  Skip        `json:"skip,omitempty"`
	Doubt Doubt       `json:"doubt,omitempty"`
	// Effect is what taking it does.
	Effect
	Dates []schedule.Entry `json:"dates"`
	// Untold is its weekend dates that read as neither a day off nor a workday. They are taken as off.
	Untold []schedule.Date `json:"untold,omitempty"`

	items []item
}

// Reason says why the title is not taken unless someone chooses it. It may be zero.
func (t Title) Reason() words.Phrase {
	switch {
	case t.Doubt != "":
		return t.Doubt.Phrase()
	case t.Skip != "":
		return t.Skip.Phrase()
	}
	return words.Phrase{}
}

// Effect is what dates change in a week that runs from Monday to Friday.
type Effect struct {
	WeekdaysOff   int `json:"weekdays_off"`
	WeekendDaysOn int `json:"weekend_days_on"`
}

// EffectOf takes runs that do not overlap.
func EffectOf(runs []schedule.Entry) (effect Effect) {
	for _, run := range runs {
		switch run.As {
		case schedule.AsOff:
			effect.WeekdaysOff += run.Days(schedule.Weekdays)
		case "sat", "sun":
		default:
			effect.WeekendDaysOn += run.Days(schedule.Weekend)
		}
	}
	return effect
}

// Plan is what importing some files would do.
type Plan struct {
	// Calendar has the dates of the titles that are taken. A later file wins a date.
	Calendar *schedule.Calendar
	// Titles is in order of first date, whatever the choice.
	Titles []Title
	// Notes say what was left out, or could not be told.
	Notes []words.Phrase
	// Ambiguity names the titles in doubt, which are not taken. Unless it is zero, a person must choose.
	Ambiguity words.Phrase
}

// maxTitles is as many as a calendar could hold.
const maxTitles = schedule.MaxEntries

type titleKey struct {
	title string
	as    schedule.As
	skip  Skip
}

func (it item) key() titleKey { return titleKey{it.Label, it.As, it.skip} }
func (t Title) key() titleKey { return titleKey{t.Title, t.As, t.Skip} }

// Choose makes one calendar of the chosen titles of some files.
func Choose(files []File, choice Choice) (Plan, error) {
	plan := Plan{Titles: titlesOf(files)}
	if len(plan.Titles) > maxTitles {
		return Plan{}, words.Say("calendarfile.many_titles", len(plan.Titles), maxTitles)
	}
	if err := choice.apply(plan.Titles); err != nil {
		return Plan{}, err
	}
	if !choice.All && len(choice.Only) == 0 && choice.Ticked == nil {
		plan.Ambiguity = findDoubts(plan.Titles)
	}
	taken := map[titleKey]bool{}
	var untold []string
	for i := range plan.Titles {
		t := &plan.Titles[i]
		t.Taken = t.Taken && t.Doubt == ""
		taken[t.key()] = t.Taken
		if t.Taken && t.Untold != nil {
			untold = append(untold, t.Title)
		}
	}
	var entries []schedule.Entry
	for _, file := range files {
		entries = append(entries, file.entries(taken)...)
		plan.Notes = append(plan.Notes, file.notesOn(taken)...)
	}
	if untold != nil {
		plan.Notes = append(plan.Notes, words.Say("calendarfile.untold", sample(untold, maxNamed)))
	}
	plan.Calendar = schedule.NewCalendar(nil).With(entries)
	if n := len(plan.Calendar.Entries()); n > schedule.MaxEntries {
		return Plan{}, words.Say("calendarfile.many_runs", n, schedule.MaxEntries)
	}
	return plan, nil
}

func titlesOf(files []File) []Title {
	titles, index := []Title{}, map[titleKey]int{}
	for _, file := range files {
		for _, it := range file.items {
			if _, seen := index[it.key()]; !seen {
				index[it.key()] = len(titles)
				titles = append(titles, Title{Title: it.Label, As: it.As, Skip: it.skip})
			}
			t := &titles[index[it.key()]]
			t.items = append(t.items, it)
		}
	}
	for i := range titles {
		t := &titles[i]
		var entries []schedule.Entry
		for _, it := range t.items {
			entries = append(entries, schedule.Entry{From: it.From, To: it.To, As: it.As})
			if it.assumed && it.Days(schedule.Weekdays) == 0 {
				t.Untold = append(t.Untold, it.From, it.To)
			}
		}
		slices.Sort(t.Untold)
		t.Untold, t.Dates = slices.Compact(t.Untold), schedule.NewCalendar(entries).Runs()
		t.Effect = EffectOf(t.Dates)
	}
	slices.SortStableFunc(titles, func(a, b Title) int {
		return cmp.Or(cmp.Compare(a.Dates[0].From, b.Dates[0].From), cmp.Compare(a.Title, b.Title))
	})
	return titles
}

// Check refuses a choice that names a title which none of the files has.
func (c Choice) Check(files []File) error { return c.apply(titlesOf(files)) }

// Within gives the choice without the titles that these files lack.
func (c Choice) Within(files []File) Choice {
	titles := titlesOf(files)
	lacks := func(text string) bool { return titlesNamed(titles, text) == nil }
	c.Only, c.Except = slices.DeleteFunc(slices.Clone(c.Only), lacks), slices.DeleteFunc(slices.Clone(c.Except), lacks)
	return c
}

func (c Choice) apply(titles []Title) error {
	if c.Ticked != nil {
		if len(c.Ticked) != len(titles) {
			return words.Say("calendarfile.other_titles")
		}
		for i := range titles {
			titles[i].Taken = c.Ticked[i]
		}
		return nil
	}
	for i := range titles {
		titles[i].Taken = len(c.Only) == 0 && titles[i].Skip == ""
	}
	for n, text := range slices.Concat(c.Only, c.Except) {
		named := titlesNamed(titles, text)
		if named == nil {
			return words.Say("calendarfile.no_title", text)
		}
		for _, t := range named {
			t.Taken = n < len(c.Only)
		}
	}
	return nil
}

// titlesNamed gives a title that the file marks as no day off only if the text names no other as well.
func titlesNamed(titles []Title, text string) (named []*Title) {
	text = labelOf(text)
	whole := func(title string) bool { return strings.EqualFold(title, text) }
	part := func(title string) bool { return text != "" && strings.Contains(title, text) }
	for _, matches := range []func(string) bool{whole, part} {
		for _, skipped := range []bool{false, true} {
			for i, t := range titles {
				if (t.Skip != "") == skipped && matches(t.Title) {
					named = append(named, &titles[i])
				}
			}
			if named != nil {
				return named
			}
		}
	}
	return nil
}

// entries gives the dates of the titles that are taken.
func (f File) entries(taken map[titleKey]bool) (entries []schedule.Entry) {
	all := marks{}
	for _, it := range f.items {
		switch {
		case !taken[it.key()]:
		case f.Native:
			entries = append(entries, it.Entry)
		default:
			for date := it.From; date <= it.To; date++ {
				all.add(date, mark{it.As, it.Label, int(it.To - it.From)})
			}
		}
	}
	return append(entries, all.entries()...)
}

// notesOn says what is left out of the file without anybody's asking.
func (f File) notesOn(taken map[titleKey]bool) []words.Phrase {
	notes, skipped := slices.Clone(f.notes), map[Skip][]string{}
	for _, it := range f.items {
		if it.skip != "" && !taken[it.key()] {
			skipped[it.skip] = append(skipped[it.skip], it.Label)
		}
	}
	for _, skip := range []Skip{SkipObservance, SkipHalfDay, SkipUnmarked} {
		if skipped[skip] != nil {
			notes = append(notes, words.Say("list.colon", skip, sample(skipped[skip], fewNamed)))
		}
	}
	if len(f.items) == 0 {
		notes = append(notes, words.Say("calendarfile.no_dates"))
	}
	for i := range notes {
		notes[i] = words.Join("list.colon", []any{f.Name, notes[i]})
	}
	return notes
}

// How many titles a message names.
const (
	fewNamed = 3
	maxNamed = 20
)

// sample names the first few titles, each once, and counts the rest.
func sample(titles []string, shown int) words.Phrase {
	var names []words.Phrase
	seen := map[string]bool{}
	for _, title := range titles {
		if !seen[title] && len(names) < shown {
			names = append(names, words.Say("calendarfile.title", oneLine(title, 60)))
		}
		seen[title] = true
	}
	if len(seen) > shown {
		return words.Say("calendarfile.and_more", words.Join("list.comma", names), len(seen)-shown)
	}
	return words.Join("list.comma", names)
}
