package service

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

const (
	// pageBytes leaves room under the publish limit for the rest of a reply.
	pageBytes = 90_000
	usageRows = 500

	readsPerSecond = 20
	// longestWait is for a read's turn under that rate.
	longestWait = 2 * time.Second
)

// reading paces the read verbs, whichever way they come in.
type reading struct {
	start sync.Once
	pace  *rate.Limiter
	turn  sync.Mutex
}

// Busy refuses a read that would wait too long.
func Busy() *api.Error { return api.Refusal(api.CodeUnavailable, "", "read.busy") }

// Read answers a read verb with one page. Reads take turns, and write nothing.
func (s *Service) Read(ctx context.Context, actor api.Actor, q api.Query) api.Reply {
	if refusal := actor.Lacks(api.Read); refusal != nil {
		return q.Refuse(refusal)
	}
	if q.Refusal != nil {
		return q.Refuse(q.Refusal)
	}
	var at place
	if !at.read(q) {
		return q.Refuse(api.Refusal(api.CodeInvalid, "after", "read.after"))
	}
	r := &s.reading
	r.start.Do(func() { r.pace = rate.NewLimiter(readsPerSecond, readsPerSecond) })
	briefly, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if r.pace.Wait(briefly) != nil {
		return q.Refuse(Busy())
	}
	r.turn.Lock()
	defer r.turn.Unlock()
	if ctx.Err() != nil {
		return q.Refuse(Busy())
	}
	data, next, refusal := readers[q.Verb](s, actor, q, at)
	if refusal != nil {
		return q.Refuse(refusal)
	}
	return api.Reply{RequestID: q.ID, Verb: q.Verb, OK: true, Data: encode(data), Next: next.text(q.Verb)}
}

var readers = map[api.Verb]func(*Service, api.Actor, api.Query, place) (data any, next *place, refusal *api.Error){
	api.VerbGet:     (*Service).get,
	api.VerbWhy:     (*Service).why,
	api.VerbHistory: (*Service).entries,
	api.VerbUsage:   (*Service).rows,
}

// place is where a page starts. It travels as next and after, so the gateway keeps nothing between pages.
type place struct {
	Verb   api.Verb
	Target api.Target `json:",omitzero"`
	// Skip counts the parts of Target, which then had ETag, or the entries up to Until that have been given.
	Skip  uint16         `json:",omitzero"`
	ETag  api.ETag       `json:",omitzero"`
	Until time.Time      `json:",omitzero"`
	Row   store.UsageKey `json:",omitzero"`
}

func (p *place) read(q api.Query) bool {
	if q.After == "" {
		return true
	}
	text, err := base64.RawURLEncoding.DecodeString(q.After)
	return err == nil && json.Unmarshal(text, p) == nil && p.Verb == q.Verb
}

func (p *place) text(verb api.Verb) string {
	if p == nil {
		return ""
	}
	p.Verb = verb
	return base64.RawURLEncoding.EncodeToString(encode(p))
}

// encode writes the service's own types, which always marshal.
func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

// page is a list that fits a message.
type page struct {
	items []json.RawMessage
	bytes int
}

func newPage() *page { return &page{items: []json.RawMessage{}} }

// add says whether the item had room.
func (p *page) add(item any) bool {
	text := encode(item)
	if p.bytes += len(text) + 1; p.bytes > pageBytes && len(p.items) > 0 {
		return false
	}
	p.items = append(p.items, text)
	return true
}

func (s *Service) get(_ api.Actor, q api.Query, at place) (any, *place, *api.Error) {
	seq := s.Gateway.Seq()
	if q.Target == (api.Target{}) {
		return s.getAll(seq, at)
	}
	parts := s.Gateway.Get(q.Target)
	if parts == nil {
		return nil, nil, q.Missing()
	}
	if !at.resumes(parts) {
		return nil, nil, changedMeanwhile()
	}
	var next *place
	if int(at.Skip)+1 < len(parts) {
		next = &place{Skip: at.Skip + 1, ETag: parts[0].ETag}
	}
	return struct {
		Seq int64 `json:"seq"`
		api.Record
	}{seq, parts[at.Skip]}, next, nil
}

// resumes says that the parts already given belong with these.
func (p *place) resumes(parts []api.Record) bool {
	return p.Skip == 0 || (int(p.Skip) < len(parts) && parts[0].ETag == p.ETag)
}

func changedMeanwhile() *api.Error { return api.Refusal(api.CodeConflict, "after", "read.changed") }

func (s *Service) getAll(seq int64, at place) (any, *place, *api.Error) {
	if at.Target == (api.Target{}) {
		at.Target.Site = true
	}
	if at.Skip > 0 && !at.resumes(s.Gateway.Get(at.Target)) {
		return nil, nil, changedMeanwhile()
	}
	records := newPage()
	data := func() any { return map[string]any{"seq": seq, "records": records.items} }
	for target := range s.Gateway.Targets(at.Target) {
		parts, skip := s.Gateway.Get(target), 0
		if target == at.Target {
			if !at.resumes(parts) {
				return nil, nil, changedMeanwhile()
			}
			skip = int(at.Skip)
		}
		for i := skip; i < len(parts); i++ {
			if !records.add(parts[i]) {
				return data(), &place{Target: target, Skip: uint16(i), ETag: parts[i].ETag}, nil
			}
		}
	}
	return data(), nil, nil
}

func (s *Service) why(_ api.Actor, q api.Query, _ place) (any, *place, *api.Error) {
	d, refusal := Find(string(q.Device), s.Gateway.Device)
	return d.Why, nil, refusal
}

// entries pages through the latest entries as of the first page, oldest first.
func (s *Service) entries(actor api.Actor, q api.Query, at place) (any, *place, *api.Error) {
	now := s.Gateway.Now()
	query := store.HistoryQuery{Device: q.Device, Since: q.Since, Until: at.Until, Limit: q.Limit}
	if at.Until.IsZero() {
		query.Until = now.Truncate(time.Second)
		if !q.Until.IsZero() && q.Until.Before(now) {
			query.Until = q.Until.Truncate(time.Second)
		}
	}
	all, refusal := s.latest(query)
	if refusal != nil {
		return nil, nil, refusal
	}
	entries := newPage()
	for i, entry := range api.HistoryIn(actor.Language, all[min(len(all), int(at.Skip)):]) {
		if entries.add(entry) {
			continue
		}
		if open := query.Until.Add(time.Second).Sub(now); open > 0 && at.Until.IsZero() {
			s.reading.turn.Unlock()
			time.Sleep(open) // entries can still join that second, and would shift the pages
			s.reading.turn.Lock()
			return s.entries(actor, q, place{Until: query.Until})
		}
		return map[string]any{"entries": entries.items}, &place{Until: query.Until, Skip: at.Skip + uint16(i)}, nil
	}
	return map[string]any{"entries": entries.items}, nil, nil
}

// latest reads the history. A deleted device has one too.
func (s *Service) latest(query store.HistoryQuery) ([]store.Entry, *api.Error) {
	entries, err := s.Gateway.History(query)
	if err != nil || query.Device == "" || slices.ContainsFunc(entries, func(e store.Entry) bool { return e.Device == query.Device }) {
		return entries, unavailable(err)
	}
	_, refusal := Find(string(query.Device), s.Gateway.DeviceStatus)
	return entries, refusal
}

func (s *Service) rows(_ api.Actor, q api.Query, at place) (any, *place, *api.Error) {
	all, err := s.Gateway.UsageRows(store.UsageQuery{From: q.From, To: q.To, Device: q.Device, After: at.Row, Rows: usageRows})
	if err != nil {
		return nil, nil, unavailable(err)
	}
	if q.Device != "" && q.After == "" && len(all) == 0 {
		if _, refusal := Find(string(q.Device), s.Gateway.DeviceStatus); refusal != nil {
			return nil, nil, refusal
		}
	}
	rows := newPage()
	for _, row := range all {
		if !rows.add(row) {
			break
		}
	}
	var next *place
	if given := len(rows.items); given < len(all) || given == usageRows {
		next = &place{Row: store.UsageKey{Date: all[given-1].Date, Device: all[given-1].Device}}
	}
	return map[string]any{"rows": rows.items}, next, nil
}
