package broker

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"net/netip"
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

// authenticator decides who may connect, and what they may then do.
type authenticator struct {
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
	role        Role
	hash        string
	permissions *server.Permissions
	// proven is a digest of the password once bcrypt has passed it, so that a
	// reconnect, or a thousand devices on one login, costs no more hashing.
	proven atomic.Pointer[[sha256.Size]byte]
	// checking gives a login one place in the queue for hashing, so that wrong
	// passwords for it cannot shut the others out.
	checking sync.Mutex
}

func newAuthenticator(o Options) *authenticator {
	auth := &authenticator{gatewayPassword: rand.Text(), hashing: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))}
	auth.rules.Store(newRules(o, &rules{}))
	return auth
}

// newRules keeps each of old's accounts that has not changed.
func newRules(o Options, old *rules) *rules {
	r := &rules{accounts: make(map[string]*account, len(o.Logins)), certificate: o.Certificate}
	shared := sync.OnceValue(func() Access { return sharedAccess(o.Profiles) })
	for name, login := range o.Logins {
		a := &account{role: login.Role, hash: login.PasswordHash, permissions: login.permissions(o.Prefix, shared)}
		if was := old.accounts[name]; was != nil && was.hash == a.hash && reflect.DeepEqual(was.permissions, a.permissions) {
			a = was
		}
		r.accounts[name] = a
	}
	return r
}

func (r *rules) open() bool { return len(r.accounts) == 0 }

// changed says whether a client that old let in under login has to connect again.
func (r *rules) changed(login string, old *rules) bool {
	return login != gatewayUser && (r.open() != old.open() || r.accounts[login] != old.accounts[login])
}

func (r *rules) isBackEnd(name string) bool {
	a := r.accounts[name]
	return a != nil && a.role == RoleBackEnd
}

func (auth *authenticator) tlsConfig() *tls.Config {
	if auth.rules.Load().certificate == nil {
		return nil
	}
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		return auth.rules.Load().certificate, nil
	}}
}

// identify gives the login under which a client may connect to the broker at
// an address. That is "" if there are no logins.
func (auth *authenticator) identify(client server.ClientAuthentication, r *rules, address netip.AddrPort) (login string, err error) {
	name, password := client.GetOpts().Username, client.GetOpts().Password
	switch {
	case auth.isGateway(client):
		return gatewayUser, nil
	case name == gatewayUser:
		return "", errors.New("its name is the gateway's")
	case r.certificate != nil && client.GetTLSConnectionState() == nil:
		return "", errors.New("it does not use TLS")
	case r.open():
		return "", checkPeer(client.RemoteAddress(), address)
	}
	a := r.accounts[name]
	if a == nil || !auth.verify(a, password) {
		return "", errors.New("its name or password is wrong")
	}
	client.RegisterUser(&server.User{Username: name, Permissions: a.permissions})
	return name, nil
}

func (auth *authenticator) isGateway(client server.ClientAuthentication) bool {
	o := client.GetOpts()
	return o.Username == gatewayUser && subtle.ConstantTimeCompare([]byte(o.Password), []byte(auth.gatewayPassword)) == 1
}

func (auth *authenticator) verify(a *account, password string) bool {
	digest := sha256.Sum256([]byte(a.hash + password))
	if a.proven.Load() == nil {
		a.checking.Lock()
		defer a.checking.Unlock()
	}
	if proven := a.proven.Load(); proven != nil {
		return subtle.ConstantTimeCompare(proven[:], digest[:]) == 1
	}
	auth.hashing <- struct{}{}
	defer func() { <-auth.hashing }()
	// bcrypt ends a password at a NUL or at 72 bytes. Only the exact one may
	// become the proven one.
	if len(password) > maxPasswordBytes || strings.Contains(password, "\x00") ||
		bcrypt.CompareHashAndPassword([]byte(a.hash), []byte(password)) != nil {
		return false
	}
	a.proven.Store(&digest)
	return true
}
