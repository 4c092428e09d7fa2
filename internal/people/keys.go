package people

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// LinkLife is how long a link waits for its one use.
	LinkLife = day
	// SignInLife is how long a sign-in lasts unused.
	SignInLife = 90 * day
	// clockSlack is how far the clock may go back without spoiling a new link.
	clockSlack = time.Hour

	maxPeople = 500
	// maxKeys is how many sign-ins, and how many tokens, one person may have.
	maxKeys = 16
	// maxSharedSignIns is how many the gateway's own token may have.
	maxSharedSignIns = 256
)

// digest stands for a secret. Secrets have 130 random bits, so a fast hash hides them.
type digest string

func digestOf(secret string) digest {
	sum := sha256.Sum256([]byte(secret))
	return digest(hex.EncodeToString(sum[:]))
}

type keyKind string

const (
	link   keyKind = "link"
	signIn keyKind = "sign-in"
	token  keyKind = "token"
)

// key is what is known of one secret.
type key struct {
	Kind keyKind `json:"kind"`
	Name string  `json:"name,omitempty"`
	// Shared, in place of Name, is the gateway's token that made a sign-in, which ends with it.
	Shared digest    `json:"shared,omitempty"`
	Made   time.Time `json:"made"`
	// Used is up to a day old, which spares the disk.
	Used time.Time `json:"used,omitzero"`
}

func (k key) worksAt(now time.Time) bool {
	switch k.Kind {
	case link:
		// A clock that has gone back must not revive an old link.
		return now.Sub(k.Made) < LinkLife && k.Made.Sub(now) < clockSlack
	case signIn:
		return now.Sub(k.Used) < SignInLife
	}
	return k.Kind == token
}

// state is the file's content.
type state struct {
	People []Person       `json:"people"`
	Keys   map[digest]key `json:"keys"`
}

func (s state) clone() state {
	keys := map[digest]key{}
	maps.Copy(keys, s.Keys)
	return state{slices.Clone(s.People), keys}
}

func (s state) find(name string) (Person, bool) {
	i := slices.IndexFunc(s.People, func(p Person) bool { return strings.EqualFold(p.Name, name) })
	if i < 0 {
		return Person{}, false
	}
	return s.People[i], true
}

// keysOf gives the least lately used first.
func (s state) keysOf(name string, kind keyKind) (found []digest) {
	for id, k := range s.Keys {
		if k.Name == name && k.Kind == kind {
			found = append(found, id)
		}
	}
	slices.SortFunc(found, func(a, b digest) int { return s.Keys[a].Used.Compare(s.Keys[b].Used) })
	return found
}

// put adds a key, and ends the least lately used of its like so that at most limit are left.
func (s state) put(id digest, k key, limit int) {
	delete(s.Keys, id)
	others := s.keysOf(k.Name, k.Kind)
	for _, old := range others[:max(0, len(others)+1-limit)] {
		delete(s.Keys, old)
	}
	s.Keys[id] = k
}
