package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"maps"
	"os"
	"path"
	"slices"
	"time"
)

// mirror is all that one gateway stores, as of the change numbered Seq.
type mirror struct {
	Seq int64 `json:"seq"`
	// Records are by kind and name, such as "device/lobby-1".
	Records map[string]record `json:"records"`

	partial record // the parts so far of a long one
}

// record keeps the payloads as they come, so that keys of a later release survive.
type record struct {
	Device    string                     `json:"device,omitempty"`
	Group     string                     `json:"group,omitempty"`
	Calendar  string                     `json:"calendar,omitempty"`
	Deleted   bool                       `json:"deleted,omitempty"`
	Part      int                        `json:"part,omitempty"`
	Parts     int                        `json:"parts,omitempty"`
	Site      json.RawMessage            `json:"site,omitempty"`
	Details   json.RawMessage            `json:"details,omitempty"`
	Schedule  map[string]json.RawMessage `json:"schedule,omitempty"`
	Dates     map[string]json.RawMessage `json:"dates,omitempty"`
	Lock      *struct{ Note string }     `json:"lock,omitempty"`
	Fault     *struct{ Cause string }    `json:"fault,omitempty"`
	Hold      *span                      `json:"hold,omitempty"`
	Overrides []span                     `json:"overrides,omitempty"`
}

type span struct {
	State        string
	Since, Until time.Time
}

func (r record) key() string {
	switch {
	case r.Device != "":
		return "device/" + r.Device
	case r.Group != "":
		return "group/" + r.Group
	case r.Calendar != "":
		return "calendar/" + r.Calendar
	}
	return "site"
}

var (
	errBlank = errors.New("the gateway is blank, and its mirror is not; rebuild it, or remove the mirror")
	errPart  = errors.New("a part is missing")
)

// put takes a record, or a part of one.
func (m *mirror) put(r record) error {
	if r.Part > 1 {
		if m.partial.key() != r.key() || m.partial.Part != r.Part-1 {
			return errPart
		}
		if err := errors.Join(join(m.partial.Dates, r.Dates, "days"), join(m.partial.Schedule, r.Schedule, "windows")); err != nil {
			return err
		}
	}
	switch {
	case r.Part < r.Parts:
		m.partial = r
	case r.Deleted:
		delete(m.Records, r.key())
	default:
		r.Part, r.Parts = 0, 0
		m.Records[r.key()] = r
	}
	return nil
}

// takes says that a record followed on from what came before.
func (m *mirror) takes(r record) bool { return m.put(r) == nil }

// join puts an earlier part's list in front of a later one's.
func join(earlier, later map[string]json.RawMessage, key string) (err error) {
	if later == nil {
		return nil
	}
	var first, second []json.RawMessage
	if err := errors.Join(json.Unmarshal(earlier[key], &first), json.Unmarshal(later[key], &second)); err != nil {
		return err
	}
	later[key], err = json.Marshal(append(first, second...))
	return err
}

// fetch reads everything. Later pages may be newer than the first, whose seq it takes: the changes since then set that right.
func fetch(l *line) (*mirror, error) {
	type page struct {
		Seq     int64
		Records []record
	}
	all, err := pages[page](l, "get", payload{})
	if err != nil {
		return nil, err
	}
	m := &mirror{Seq: all[0].Seq, Records: map[string]record{}}
	for _, page := range all {
		for _, r := range page.Records {
			err = errors.Join(err, m.put(r))
		}
	}
	return m, err
}

// follow keeps a gateway's mirror in a file, until the line fails.
func follow(l *line, file string) error {
	for {
		fresh, err := fetch(l)
		if refused, _ := errors.AsType[refusal](err); refused.Code == "conflict" {
			continue // a long record changed between two pages
		}
		if err != nil {
			return err
		}
		old, err := load(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if fresh.blank() && !old.blank() {
			return errBlank
		}
		if err := fresh.track(l, file); err != nil {
			return err
		}
	}
}

func (m *mirror) blank() bool { return len(m.Records) <= 1 } // every gateway has the site's

// track applies changes. It returns nil when it may have missed one.
func (m *mirror) track(l *line, file string) error {
	early := len(l.heard) // these came before the last page did
	for saved := int64(-1); ; early-- {
		if m.Seq != saved && l.idle() {
			if err := m.save(file); err != nil {
				return err
			}
			saved = m.Seq
			log.Printf("%s: mirrored %d records up to change %d", l.id, len(m.Records), m.Seq)
		}
		message, err := l.next()
		if err != nil {
			return err
		}
		var heard struct {
			Seq    int64
			Online bool
			record
		}
		if json.Unmarshal(message.Payload(), &heard) != nil {
			continue
		}
		switch kind := path.Base(message.Topic()); {
		case kind == "status" && !heard.Online && early <= 0:
			return m.save(file) // what comes back may be another box, or a restored one
		case kind != "changes", heard.Seq <= m.Seq:
		case heard.Seq != m.Seq+1 || !m.takes(heard.record):
			log.Printf("%s: a gap after change %d", l.id, m.Seq)
			return nil
		default:
			m.Seq++
		}
	}
}

func load(file string) (*mirror, error) {
	m := new(mirror)
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, m)
	}
	return m, err
}

// save leaves the old file or the new one, whenever it is stopped.
func (m *mirror) save(file string) error {
	draft, err := os.Create(file + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(draft).Encode(m), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), file)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
