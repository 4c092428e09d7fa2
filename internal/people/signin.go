package people

import (
	"crypto/rand"
	"errors"
	"time"
)

// retryEvery spaces out writes to a disk that refuses them.
const retryEvery = time.Minute

// ErrUnknown means that a secret is wrong, used up, too old, or a removed person's.
var ErrUnknown = errors.New("the secret lets nobody in")

// SignIn gives a browser a secret of its own, for a person's token or for a link's code, which it uses up.
func (r *Registry) SignIn(given string, now time.Time) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	id, secret := digestOf(given), rand.Text()
	works := func(k key) bool { return k.Kind != signIn && k.worksAt(now) }
	if r.refresh() != nil || !works(r.state.Keys[id]) {
		return "", ErrUnknown // a stranger costs the disk nothing
	}
	err := r.change(func(s *state) error {
		k := s.Keys[id]
		if !works(k) {
			return ErrUnknown
		}
		if k.Kind == link {
			delete(s.Keys, id)
		}
		s.put(digestOf(secret), key{Kind: signIn, Name: k.Name, Made: now, Used: now}, maxKeys)
		return nil
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

// SignInShared is SignIn for a browser that has shown the gateway's own token. It works whatever the disk does.
func (r *Registry) SignInShared(shared string, now time.Time) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	secret := rand.Text()
	id, k := digestOf(secret), key{Kind: signIn, Shared: digestOf(shared), Made: now, Used: now}
	_ = r.insist(func(s *state) { s.put(id, k, maxSharedSignIns) }) // at worst it ends with the process
	return secret
}

// SignOut ends a sign-in at once, even if that cannot be stored yet.
func (r *Registry) SignOut(secret string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	id := digestOf(secret)
	if _ = r.refresh(); r.state.Keys[id].Kind != signIn {
		return nil
	}
	return r.insist(func(s *state) { delete(s.Keys, id) })
}

// SignedIn says whose a browser's secret is. shared is the gateway's present token.
func (r *Registry) SignedIn(secret, shared string, now time.Time) (Person, bool) {
	return r.identify(secret, signIn, digestOf(shared), now)
}

// Bearer says whose a token is.
func (r *Registry) Bearer(secret string, now time.Time) (Person, bool) {
	return r.identify(secret, token, "", now)
}

func (r *Registry) identify(secret string, kind keyKind, shared digest, now time.Time) (Person, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.unsaved) > 0 && now.Sub(r.retried).Abs() >= retryEvery {
		r.retried = now
		_ = r.save() // whoever made the edits was told
	}
	_ = r.refresh() // which then leaves only the unsaved keys
	id := digestOf(secret)
	k := r.state.Keys[id]
	p, known := r.state.find(k.Name)
	if k.Shared != "" {
		p, known = Person{Role: Admin}, k.Shared == shared
	}
	if !known || k.Kind != kind || !k.worksAt(now) {
		return Person{}, false
	}
	if now.Sub(k.Used) >= day {
		_ = r.insist(func(s *state) { s.touch(id, now) }) // a full disk shuts nobody out
	}
	return p, true
}

func (s state) touch(id digest, now time.Time) {
	if k, exists := s.Keys[id]; exists {
		k.Used = now
		s.Keys[id] = k
	}
}
