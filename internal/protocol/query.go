package protocol

import (
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/bom"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// The limits of a read.
const (
	maxEntries   = 10_000
	usualEntries = 100
	maxUsageDays = 1000
	maxAfter     = 1024 // bytes
)

var reads = map[api.Verb]func(object, *api.Query){
	api.VerbGet:     readGet,
	api.VerbWhy:     readWhy,
	api.VerbHistory: readHistory,
	api.VerbUsage:   readUsage,
}

// Reads lists the verbs that ParseQuery takes, in order.
func Reads() []api.Verb { return slices.Sorted(maps.Keys(reads)) }

// IsRead says that a verb is one of them.
func IsRead(verb api.Verb) bool { return reads[verb] != nil }

// ParseQuery reads the payload of such a verb.
func ParseQuery(verb api.Verb, payload []byte) api.Query {
	text, state := bom.Decode(payload), new(parsing)
	query := api.Query{ID: findRequestID(text), Verb: verb}
	body, refusal := readBody(text, len(payload), state)
	if refusal == nil {
		reads[verb](body.withDevice(), &query)
		refusal = state.err
	}
	query.Refusal = refusal
	return query
}

func readGet(o object, q *api.Query) {
	o.allow("device", "group", "calendar", "after")
	o.either("device", "group")
	o.either("device", "calendar")
	o.either("group", "calendar")
	q.Device, q.Group = optionalName[devices.ID](o.get("device")), optionalName[devices.GroupName](o.get("group"))
	q.Calendar, q.After = optionalName[schedule.CalendarName](o.get("calendar")), readAfter(o)
}

func readWhy(o object, q *api.Query) {
	o.allow("device")
	q.Device = readDeviceID(o.need("device", deviceRemedy))
}

func readHistory(o object, q *api.Query) {
	o.allow("device", "from", "to", "limit", "after")
	q.Device, q.Limit, q.After = optionalName[devices.ID](o.get("device")), usualEntries, readAfter(o)
	q.Since, q.Until = o.get("from").instant(), o.get("to").instant()
	if !q.Until.IsZero() && q.Until.Before(q.Since) {
		o.get("to").fail("read.backwards")
	}
	if limit := o.get("limit").wholeNumber(); limit != nil {
		if *limit > maxEntries {
			o.get("limit").refuse(api.CodeTooLarge, words.Say("read.limit", maxEntries))
		}
		q.Limit = int(min(*limit, maxEntries))
	}
}

func readUsage(o object, q *api.Query) {
	o.allow("from", "to", "device", "after")
	from, to := o.need("from", "give.date"), o.need("to", "give.date")
	q.From, q.To = parsed(from, from.text(), schedule.ParseDate), parsed(to, to.text(), schedule.ParseDate)
	q.Device, q.After = optionalName[devices.ID](o.get("device")), readAfter(o)
	if q.To < q.From {
		to.fail("read.backwards")
	} else if q.To-q.From >= maxUsageDays {
		to.refuse(api.CodeTooLarge, words.Say("read.days", maxUsageDays))
	}
}

func readAfter(o object) string { return clip(o.get("after").text(), maxAfter) }

func optionalName[T ~string](v value) T {
	if !v.given() {
		return ""
	}
	return readName[T](v)
}

func readSite(o object) api.Change {
	o.allow("calendars", "configured")
	o.either("calendars", "configured")
	if o.get("configured").boolOr(false) {
		return api.SetSite{}
	}
	return api.SetSite{Calendars: readCalendarNames(o.need("calendars", "give.calendars"))}
}

// withDevice gives an object that has device in place of Mac and eId, which stand for it.
func (o object) withDevice() object {
	if !o.has("Mac", "eId") {
		return o
	}
	o.members = slices.Clone(o.members)
	named := o.take("device")
	for _, key := range []string{"Mac", "eId"} {
		alias := o.take(key)
		if !alias.given() {
			continue
		}
		if id := readDeviceID(alias); named.given() && readDeviceID(named) != id {
			alias.fail("json.other_device", named.path)
		}
		named = alias
	}
	o.members = append(o.members, member{"device", named.raw})
	return o
}
