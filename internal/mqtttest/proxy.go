package mqtttest

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"
)

// Proxy stands between a client and a broker, as a bad network does.
type Proxy struct {
	URL, Addr string

	accepted, swallowed atomic.Int64 // connections, counted from 1
}

// StartProxy forwards connections to the broker at an address and port.
func StartProxy(t testing.TB, brokerAddr string) *Proxy {
	t.Helper()
	p := new(Proxy)
	p.Addr = forward(t, brokerAddr, func(client, broker net.Conn) { p.serve(t, client, broker) })
	p.URL = "mqtt://" + p.Addr
	return p
}

// BlackHole makes the present connections carry nothing, not even their end,
// as when a router forgets them. Later connections work.
func (p *Proxy) BlackHole() { p.swallowed.Store(p.accepted.Load()) }

func (p *Proxy) serve(t testing.TB, client, broker net.Conn) {
	number := p.accepted.Add(1)
	ended := make(chan struct{}, 2)
	carry := func(to, from net.Conn) {
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if number <= p.swallowed.Load() {
				return
			}
			if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
				ended <- struct{}{}
				return
			}
		}
	}
	go carry(client, broker)
	go carry(broker, client)
	select {
	case <-ended:
	case <-t.Context().Done():
	}
}

// StartWebSocket puts a WebSocket front, at the path /mqtt, on a broker that
// may have been built without one. It gives a ws:// URL with no path, or a
// wss:// one if there is a TLS configuration.
func StartWebSocket(t testing.TB, brokerAddr string, secure *tls.Config) string {
	routes := http.NewServeMux()
	routes.HandleFunc("/mqtt", func(w http.ResponseWriter, r *http.Request) {
		frames, err := (&websocket.Upgrader{Subprotocols: []string{"mqtt"}}).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer frames.Close()
		if frames.Subprotocol() == "mqtt" {
			bridge(frames, brokerAddr)
		}
	})
	server := httptest.NewUnstartedServer(routes)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	if server.TLS = secure; secure != nil {
		server.StartTLS()
		return "wss://" + server.Listener.Addr().String()
	}
	server.Start()
	return "ws://" + server.Listener.Addr().String()
}

func bridge(frames *websocket.Conn, brokerAddr string) {
	broker, err := net.Dial("tcp", brokerAddr)
	if err != nil {
		return
	}
	defer broker.Close()
	go func() {
		defer frames.Close()
		buffer := make([]byte, 100) // so that packets straddle frames
		for {
			n, err := broker.Read(buffer)
			if err != nil || frames.WriteMessage(websocket.BinaryMessage, buffer[:n]) != nil {
				return
			}
		}
	}()
	for {
		kind, data, err := frames.ReadMessage()
		if err != nil || kind != websocket.BinaryMessage {
			return
		}
		if _, err := broker.Write(data); err != nil {
			return
		}
	}
}
