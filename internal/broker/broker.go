// Package broker runs an MQTT broker inside the process: nats-server, with
// only its MQTT listener open. Nothing it holds outlives it.
package broker

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/refusals"
)

const (
	// maxPayload is far above the limit on a request, so that the sender of
	// one too large gets an answer and not a closed connection.
	maxPayload   = 8 << 20
	startTimeout = 10 * time.Second
	// greetingTimeout allows for a small chip's TLS handshake, and for a whole
	// building that connects at once.
	greetingTimeout = 30 * time.Second
)

// Broker is a running broker.
type Broker struct {
	server   *server.Server
	scratch  *scratch
	auth     *authenticator
	store    *store
	sessions sessions
	log      *slog.Logger
	refusals *refusals.Log
	prefix   api.Topics
	// started is closed once the fields are set, and holds clients back until then.
	started   chan struct{}
	repeater  atomic.Pointer[Repeater]
	condition atomic.Pointer[Condition]
	// listen is the address as configured, and address the one in use.
	listen, address netip.AddrPort
	reloading       sync.Mutex
	closing         sync.Once
}

// Start returns once the broker accepts clients. It handles no signals.
func Start(o Options) (*Broker, error) {
	address, err := ParseListen(o.Listen, len(o.Logins) > 0)
	if err != nil {
		return nil, fmt.Errorf("local.listen: %w", err)
	}
	if err := checkFree(address); err != nil {
		return nil, err
	}
	b := &Broker{listen: address, address: address, prefix: o.Prefix, auth: newAuthenticator(o), started: make(chan struct{})}
	b.log = cmp.Or(o.Log, slog.New(slog.DiscardHandler)).With("part", "broker")
	b.refusals = cmp.Or(o.Refusals, new(refusals.Log))
	b.condition.Store(&Condition{})
	if b.scratch, err = claimScratch(o.StateDir); err != nil {
		return nil, fmt.Errorf("embedded broker: %w", err)
	}
	err = b.serve()
	close(b.started)
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("embedded broker: %w; change local.listen, or set local.url to use another broker", err)
	}
	return b, nil
}

// checkFree finds the cause that nats-server would report only as log text.
func checkFree(address netip.AddrPort) error {
	listener, err := net.Listen("tcp", address.String())
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf(`local.listen: %s is already in use; if that is a broker such as Mosquitto, set local.url = "mqtt://%[1]s" to use it, or else give local.listen another port`, address)
	}
	if err != nil {
		return fmt.Errorf("local.listen: %w; choose another address", err)
	}
	return listener.Close()
}

func (b *Broker) serve() (err error) {
	b.server, err = server.NewServer(&server.Options{
		ServerName:         "tapwheel",
		DontListen:         true,
		NoSigs:             true,
		JetStream:          true,
		StoreDir:           b.scratch.path(),
		MaxPayload:         maxPayload,
		AuthTimeout:        greetingTimeout.Seconds(),
		JetStreamMaxMemory: storeBytes(),
		// Each subscription above QoS 0 is a consumer.
		JetStreamLimits: server.JSLimitOpts{DefaultMaxConsumers: -1},
		// The authenticator refuses plain connections from all but the gateway.
		AllowNonTLS:                true,
		CustomClientAuthentication: b,
		MQTT: server.MQTTOpts{
			Host:        b.address.Addr().String(),
			Port:        cmp.Or(int(b.address.Port()), server.RANDOM_PORT),
			TLSConfig:   b.auth.tlsConfig(),
			TLSTimeout:  greetingTimeout.Seconds(),
			AuthTimeout: greetingTimeout.Seconds(),
		},
	})
	if err != nil {
		return err
	}
	b.sessions.server, b.sessions.byID = b.server, map[clientID]*session{}
	serverLog := logger{log: b.log, fatal: make(chan error, 1)}
	b.server.SetLogger(serverLog, false, false)
	b.server.Start()
	select {
	case err := <-serverLog.fatal:
		return err
	default:
	}
	if !b.server.ReadyForConnections(startTimeout) {
		return fmt.Errorf("not ready after %s", startTimeout)
	}
	running, err := b.server.Varz(nil)
	if err != nil {
		return err
	}
	b.address = netip.AddrPortFrom(b.address.Addr(), uint16(running.MQTT.Port))
	if b.store, err = openStore(b.server, b.auth.gatewayPassword); err != nil {
		return err
	}
	return b.store.onSessionSaved(func(record []byte) {
		added := b.sessions.saved(record)
		if r := b.repeater.Load(); r != nil && len(added) > 0 {
			r.noteSubscriptions(added)
		}
	})
}

// Check is called by the server for each CONNECT, and says whether to accept it.
func (b *Broker) Check(client server.ClientAuthentication) bool {
	// Asked by number, the server reads this client alone, on its own goroutine.
	found, err := b.server.Connz(&server.ConnzOptions{CID: client.GetID()})
	if err != nil || len(found.Conns) == 0 {
		return false
	}
	id := clientID(found.Conns[0].MQTTClient)
	if id == "" { // only the store's connection is not MQTT
		return b.auth.isGateway(client)
	}
	<-b.started
	r := b.auth.rules.Load()
	login, err := b.auth.identify(client, r, b.address)
	if err == nil && !b.sessions.claim(id, connection{client.GetID(), login}, r) {
		err = errors.New("another login is using its client id; give each client an id of its own")
	}
	if err == nil && b.auth.rules.Load().changed(login, r) { // a Reload before the claim did not see it
		err = errors.New("its login changed as it connected")
	}
	if err != nil {
		b.log.Warn("refused a client", "address", client.RemoteAddress(), "client_id", fmt.Sprintf("%.80s", id), "cause", err)
	}
	b.refusals.Note(time.Now(), string(id), err == nil)
	return err == nil
}

// ownAddress is where this process reaches the broker.
func (b *Broker) ownAddress() netip.AddrPort {
	if b.address.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), b.address.Port())
	}
	return b.address
}

// URL is where clients connect, such as "mqtt://127.0.0.1:1883".
func (b *Broker) URL() string {
	if b.auth.rules.Load().certificate != nil {
		return "mqtts://" + b.address.String()
	}
	return "mqtt://" + b.address.String()
}

// Admit points one of the gateway's own links at this broker, with a login
// that exists only in memory. The client id is made unguessable, so that no
// other client can take over the session.
func (b *Broker) Admit(o link.Options) link.Options {
	o.URLs = []string{(&url.URL{Scheme: "mqtt", Host: b.ownAddress().String()}).String()}
	o.ClientID = strings.ReplaceAll(o.ClientID, ".", "_") + "-" + rand.Text() // nats-server refuses a dot
	o.Credentials = func() (link.Credentials, error) {
		return link.Credentials{Username: gatewayUser, Password: b.auth.gatewayPassword}, nil
	}
	return o
}

// Reload applies new logins, profiles and a new certificate. It disconnects the
// clients whose password or rights have changed, and no others.
// On an error nothing changes.
func (b *Broker) Reload(o Options) error {
	b.reloading.Lock()
	defer b.reloading.Unlock()
	address, err := ParseListen(o.Listen, len(o.Logins) > 0)
	if err != nil {
		return fmt.Errorf("local.listen: %w", err)
	}
	old := b.auth.rules.Load()
	if address != b.listen || (o.Certificate == nil) != (old.certificate == nil) {
		return errors.New("a new local.listen, or turning TLS on or off, needs a restart")
	}
	next := newRules(o, old)
	b.auth.rules.Store(next)
	b.sessions.disconnect(func(login string) bool { return next.changed(login, old) })
	return nil
}

// Close disconnects every client and removes the broker's files. It may be
// called more than once.
func (b *Broker) Close() {
	b.closing.Do(func() {
		if b.store != nil {
			b.store.conn.Close()
		}
		if b.server != nil {
			b.server.Shutdown()
			b.server.WaitForShutdown()
		}
		b.scratch.release()
	})
}
