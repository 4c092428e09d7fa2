// Package broker runs an MQTT broker inside the process: nats-server, with
// only its MQTT listener open. Nothing it holds outlives it.
package broker

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tapwheel/tapwheel/internal/link"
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
	server  *server.Server
	scratch *scratch
	door    *door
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
	b := &Broker{listen: address, address: address, door: newDoor(o)}
	if b.scratch, err = claimScratch(o.StateDir); err != nil {
		return nil, fmt.Errorf("embedded broker: %w", err)
	}
	if err := b.serve(cmp.Or(o.Log, slog.New(slog.DiscardHandler))); err != nil {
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

func (b *Broker) serve(log *slog.Logger) (err error) {
	b.server, err = server.NewServer(&server.Options{
		ServerName: "tapwheel",
		DontListen: true,
		NoSigs:     true,
		JetStream:  true,
		StoreDir:   b.scratch.path(),
		MaxPayload: maxPayload,
		// The door refuses plain connections from all but the gateway.
		AllowNonTLS:                true,
		CustomClientAuthentication: b.door,
		MQTT: server.MQTTOpts{
			Host:        b.address.Addr().String(),
			Port:        cmp.Or(int(b.address.Port()), server.RANDOM_PORT),
			TLSConfig:   b.door.tlsConfig(),
			TLSTimeout:  greetingTimeout.Seconds(),
			AuthTimeout: greetingTimeout.Seconds(),
		},
	})
	if err != nil {
		return err
	}
	serverLog := logger{log: log.With("part", "broker"), fatal: make(chan error, 1)}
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
	return nil
}

// URL is where clients connect, such as "mqtt://127.0.0.1:1883".
func (b *Broker) URL() string {
	if b.door.rules.Load().certificate != nil {
		return "mqtts://" + b.address.String()
	}
	return "mqtt://" + b.address.String()
}

// Admit points one of the gateway's own links at this broker, with a login
// that exists only in memory. The client id is made unguessable, so that no
// other client can take over the session.
func (b *Broker) Admit(o link.Options) link.Options {
	host := b.address.Addr()
	if host.IsUnspecified() {
		host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	o.URLs = []string{(&url.URL{Scheme: "mqtt", Host: netip.AddrPortFrom(host, b.address.Port()).String()}).String()}
	o.ClientID = strings.ReplaceAll(o.ClientID, ".", "_") + "-" + rand.Text() // nats-server refuses a dot
	o.Credentials = func() (link.Credentials, error) {
		return link.Credentials{Username: gatewayUser, Password: b.door.gatewayPassword}, nil
	}
	return o
}

// Reload applies new logins and a new certificate. It disconnects the clients
// whose login has changed or gone, and no others. On an error nothing changes.
func (b *Broker) Reload(o Options) error {
	b.reloading.Lock()
	defer b.reloading.Unlock()
	address, err := ParseListen(o.Listen, len(o.Logins) > 0)
	if err != nil {
		return fmt.Errorf("local.listen: %w", err)
	}
	old := b.door.rules.Load()
	if address != b.listen || (o.Certificate == nil) != (old.certificate == nil) {
		return errors.New("a new local.listen, or turning TLS on or off, needs a restart")
	}
	next := newRules(o, old)
	b.door.rules.Store(next)
	clients, err := b.server.Connz(&server.ConnzOptions{Username: true, Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	for _, client := range clients.Conns {
		name := client.AuthorizedUser
		if name != gatewayUser && (next.open() != old.open() || next.accounts[name] != old.accounts[name]) {
			_ = b.server.DisconnectClientByID(client.Cid) // fails only if it has already gone
		}
	}
	return nil
}

// Close disconnects every client and removes the broker's files. It may be
// called more than once.
func (b *Broker) Close() {
	b.closing.Do(func() {
		if b.server != nil {
			b.server.Shutdown()
			b.server.WaitForShutdown()
		}
		b.scratch.release()
	})
}
