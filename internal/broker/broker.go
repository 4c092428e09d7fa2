// Package broker runs an MQTT broker inside the process: nats-server, with
// only its MQTT listener open. Nothing it holds outlives it.
package broker

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	// maxPayload is far above the limit on a request, so that the sender of
	// one too large gets an answer and not a closed connection.
	maxPayload   = 8 << 20
	startTimeout = 10 * time.Second
)

// Options configures the broker.
type Options struct {
	// Listen is a loopback address and port. Port 0 picks a free one.
	Listen string
	// StateDir is never written to. It gives the scratch folder a stable name,
	// so that a start clears what a crash left behind.
	StateDir string
	// Log may be nil.
	Log *slog.Logger
}

// Broker is a running broker.
type Broker struct {
	server  *server.Server
	scratch *scratch
	address netip.AddrPort
	closing sync.Once
}

// ParseListen reads an address to listen on. It refuses all but loopback,
// because the broker lets any client switch any device.
func ParseListen(text string) (netip.AddrPort, error) {
	host, port, _ := net.SplitHostPort(text)
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	address, err := netip.ParseAddrPort(net.JoinHostPort(cmp.Or(host, "0.0.0.0"), port))
	if err != nil {
		return address, errors.New(`is not an IP address and port; write one such as "127.0.0.1:1883"`)
	}
	if !address.Addr().IsLoopback() {
		return address, fmt.Errorf(`%s is open to the network, and the embedded broker has no logins; use "127.0.0.1:%d", or set local.url to a broker that has them`, address, address.Port())
	}
	return address, nil
}

// Start returns once the broker accepts clients. It handles no signals.
func Start(o Options) (*Broker, error) {
	address, err := ParseListen(o.Listen)
	if err != nil {
		return nil, fmt.Errorf("local.listen: %w", err)
	}
	if err := checkFree(address); err != nil {
		return nil, err
	}
	b := &Broker{address: address}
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
		MQTT: server.MQTTOpts{
			Host: b.address.Addr().String(),
			Port: cmp.Or(int(b.address.Port()), server.RANDOM_PORT),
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
func (b *Broker) URL() string { return "mqtt://" + b.address.String() }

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
