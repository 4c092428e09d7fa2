package broker

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats-server/v2/server"
	"golang.org/x/crypto/bcrypt"
)

// gatewayUser cannot be the name of a login, which has no brackets.
const gatewayUser = "(gateway)"

// door decides who may connect, and what they may then do.
type door struct {
	gatewayPassword string
	rules           atomic.Pointer[rules]
	// hashing keeps bcrypt to half of the cores, and leaves the rest for switching.
	hashing chan struct{}
}

// rules is the part of Options that Reload replaces.
type rules struct {
	accounts    map[string]*account
	certificate *tls.Certificate
}

type account struct {
	hash        string
	permissions *server.Permissions
	// proven is a digest of the password once bcrypt has passed it, so that a
	// reconnect, or a thousand devices on one login, costs no more hashing.
	proven atomic.Pointer[[sha256.Size]byte]
	// checking gives a login one place in the queue for hashing, so that wrong
	// passwords for it cannot shut the others out.
	checking sync.Mutex
}

func newDoor(o Options) *door {
	d := &door{gatewayPassword: rand.Text(), hashing: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))}
	d.rules.Store(newRules(o, &rules{}))
	return d
}

// newRules keeps each of old's accounts that has not changed.
func newRules(o Options, old *rules) *rules {
	r := &rules{accounts: make(map[string]*account, len(o.Logins)), certificate: o.Certificate}
	for name, login := range o.Logins {
		a := &account{hash: login.PasswordHash, permissions: login.permissions(o.Prefix)}
		if was := old.accounts[name]; was != nil && was.hash == a.hash && reflect.DeepEqual(was.permissions, a.permissions) {
			a = was
		}
		r.accounts[name] = a
	}
	return r
}

func (r *rules) open() bool { return len(r.accounts) == 0 }

func (d *door) tlsConfig() *tls.Config {
	if d.rules.Load().certificate == nil {
		return nil
	}
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		return d.rules.Load().certificate, nil
	}}
}

// Check is called by the server for each CONNECT.
func (d *door) Check(client server.ClientAuthentication) bool {
	name, password := client.GetOpts().Username, client.GetOpts().Password
	r := d.rules.Load()
	switch {
	case name == gatewayUser:
		return subtle.ConstantTimeCompare([]byte(password), []byte(d.gatewayPassword)) == 1
	case r.certificate != nil && client.GetTLSConnectionState() == nil:
		return false
	case r.open():
		return true
	}
	a := r.accounts[name]
	if a == nil || !d.verify(a, password) {
		return false
	}
	client.RegisterUser(&server.User{Username: name, Permissions: a.permissions})
	return true
}

func (d *door) verify(a *account, password string) bool {
	digest := sha256.Sum256([]byte(a.hash + password))
	if a.proven.Load() == nil {
		a.checking.Lock()
		defer a.checking.Unlock()
	}
	if proven := a.proven.Load(); proven != nil {
		return subtle.ConstantTimeCompare(proven[:], digest[:]) == 1
	}
	d.hashing <- struct{}{}
	defer func() { <-d.hashing }()
	// bcrypt ends a password at a NUL or at 72 bytes. Only the exact one may
	// become the proven one.
	if len(password) > maxPasswordBytes || strings.Contains(password, "\x00") ||
		bcrypt.CompareHashAndPassword([]byte(a.hash), []byte(password)) != nil {
		return false
	}
	a.proven.Store(&digest)
	return true
}
