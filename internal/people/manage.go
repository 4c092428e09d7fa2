package people

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/words"
)

// Invite gives the code of a new sign-in link, and ends the person's unused one.
// It adds the person if the name is new.
func (r *Registry) Invite(p Person, now time.Time) (code string, err error) {
	return r.issue(p, link, true, now)
}

// InviteAgain is Invite for a person in a list that may be out of date. It adds nobody.
func (r *Registry) InviteAgain(p Person, now time.Time) (code string, err error) {
	return r.issue(p, link, false, now)
}

// NewToken gives a bearer token, which lasts until the person is removed.
// It adds the person if the name is new.
func (r *Registry) NewToken(p Person, now time.Time) (string, error) {
	return r.issue(p, token, true, now)
}

func (r *Registry) issue(p Person, kind keyKind, mayAdd bool, now time.Time) (string, error) {
	p, refusal := p.Checked()
	if refusal != nil {
		return "", refusal
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	secret := rand.Text()
	err := r.change(func(s *state) error {
		known, exists := s.find(p.Name)
		switch {
		case exists && (known.Role != p.Role || !slices.Equal(known.Groups, p.Groups)):
			// It may be a namesake, whose sign-ins must not gain the new role.
			return api.Refusal(api.CodeConflict, "name", "people.exists", known.Name)
		case exists && kind == token && len(s.keysOf(known.Name, token)) >= maxKeys:
			return api.Refusal(api.CodeTooLarge, "name", "people.many_tokens", known.Name, maxKeys)
		case !exists && !mayAdd:
			return api.Refusal(api.CodeNotFound, "name", "people.missing", p.Name)
		case !exists && len(s.People) >= maxPeople:
			return api.Refusal(api.CodeTooLarge, "", "people.many", maxPeople)
		case !exists:
			known, s.People = p, append(s.People, p)
		}
		limit := maxKeys
		if kind == link {
			limit = 1
		}
		s.put(digestOf(secret), key{Kind: kind, Name: known.Name, Made: now}, limit)
		return nil
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

// Remove ends a person's link, sign-ins and tokens at once, even if that cannot be stored yet.
func (r *Registry) Remove(name string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refresh(); err != nil {
		return err
	}
	gone, exists := r.state.find(tidy(name))
	if !exists {
		return api.Refusal(api.CodeNotFound, "name", "people.missing", name)
	}
	err := r.insist(func(s *state) {
		s.People = slices.DeleteFunc(s.People, func(p Person) bool { return p.Name == gone.Name })
		maps.DeleteFunc(s.Keys, func(_ digest, k key) bool { return k.Name == gone.Name })
	})
	if err != nil {
		return words.Say("people.removal_unsaved", gone.Name, err)
	}
	return nil
}

// Listed is a person, and the secrets of theirs that work.
type Listed struct {
	Person
	SignIns int `json:"sign_ins"`
	Tokens  int `json:"tokens"`
	// LinkUntil is when an unused link ends.
	LinkUntil time.Time `json:"link_until,omitzero"`
	// Used is within a day of the last use.
	Used time.Time `json:"used,omitzero"`
}

// List gives everyone by name, with times in the zone of now.
func (r *Registry) List(now time.Time) ([]Listed, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refresh(); err != nil {
		return nil, err
	}
	shown := func(t time.Time) time.Time { return t.Truncate(time.Second).In(now.Location()) }
	all, byName := make([]Listed, len(r.state.People)), map[string]*Listed{}
	for i, p := range r.state.People {
		all[i].Person, byName[p.Name] = p, &all[i]
	}
	for _, k := range r.state.Keys {
		l := byName[k.Name]
		if l != nil && k.Used.After(l.Used) {
			l.Used = shown(k.Used)
		}
		switch {
		case l == nil || !k.worksAt(now):
		case k.Kind == link:
			l.LinkUntil = shown(k.Made.Add(LinkLife))
		case k.Kind == signIn:
			l.SignIns++
		default:
			l.Tokens++
		}
	}
	slices.SortFunc(all, func(a, b Listed) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return all, nil
}
