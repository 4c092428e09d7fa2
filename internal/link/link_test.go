package link

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// listener subscribes to "in", and passes on what becomes of the link.
type listener struct {
	ups      chan struct{}
	downs    chan error
	messages chan Message
}

func listen(t *testing.T, o Options) *listener {
	l := &listener{make(chan struct{}, 100), make(chan error, 100), make(chan Message, 100)}
	o.ClientID, o.OnDown = "listener", func(err error) { l.downs <- err }
	var running sync.WaitGroup
	running.Go(func() { Run(t.Context(), o, func() Conversation { return l }) })
	t.Cleanup(running.Wait)
	return l
}

func (l *listener) Receive(_ context.Context, m Incoming) {
	l.messages <- m.Message
	m.Ack()
}

func (l *listener) Serve(ctx context.Context, s *Session) error {
	if err := s.Subscribe(ctx, 1, "in"); err != nil {
		return err
	}
	l.ups <- struct{}{}
	<-ctx.Done()
	return nil
}

func next[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(2 * time.Minute):
		t.Fatalf("no %T came", from)
	}
	return value
}

func fixed(c Credentials) func() (Credentials, error) {
	return func() (Credentials, error) { return c, nil }
}

func TestEveryURLIsTriedBeforeEachBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		var attempts []time.Time
		Run(ctx, Options{
			URLs: []string{"mqtt://127.0.0.1:1", "mqtt://127.0.0.1:2"}, MaxBackoff: time.Minute,
			Credentials: func() (Credentials, error) { return Credentials{}, errors.New("stop before dialling") },
			OnDown:      func(error) { attempts = append(attempts, time.Now()) },
		}, func() Conversation { return nil })
		var pauses []time.Duration
		for i := 2; i < len(attempts); i += 2 {
			if !attempts[i-1].Equal(attempts[i-2]) {
				t.Fatal("paused within the list")
			}
			pauses = append(pauses, attempts[i].Sub(attempts[i-1]))
		}
		late := pauses[10:]
		if pauses[0] > firstBackoff || slices.Min(late) < 30*time.Second || slices.Max(late) > time.Minute || slices.Min(late) == slices.Max(late) {
			t.Errorf("want pauses that grow to between 30 and 60 s, and vary; got %v", pauses)
		}
	})
}

func TestFailuresAreWordedPlainly(t *testing.T) {
	t.Parallel()
	broker, ca := mqtttest.StartMosquitto(t), mqtttest.NewAuthority(t)
	serve := func(id mqtttest.Identity, clients tls.ClientAuthType) string {
		return mqtttest.StartWebSocket(t, broker.Addr, &tls.Config{Certificates: []tls.Certificate{id.Certificate}, ClientAuth: clients})
	}
	plain := mqtttest.StartWebSocket(t, broker.Addr, nil)
	for want, url := range map[string]string{
		"check that the broker is running": "mqtt://" + mqtttest.FreeAddr(t),
		"unknown authority":                serve(mqtttest.NewAuthority(t).Issue(), tls.NoClientCert),
		"check this machine's clock":       serve(ca.IssueFor("127.0.0.1", time.Now().Add(-time.Minute)), tls.NoClientCert),
		"is not for 127.0.0.1":             serve(ca.IssueFor("broker.example", time.Now().Add(time.Hour)), tls.NoClientCert),
		"not TLS":                          strings.Replace(plain, "ws", "mqtts", 1),
		"HTTP status 404":                  plain + "/elsewhere",
		"refused the login":                mqtttest.StartMosquitto(t, "allow_anonymous false").URL,
	} {
		l := listen(t, Options{URLs: []string{url}, Credentials: fixed(Credentials{Authorities: ca.Pool()})})
		err := next(t, l.downs)
		if errors.Is(err, errSilent) { // the machine is busy
			err = next(t, l.downs)
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

func TestHandshakeNamesTheHostAndTheProtocol(t *testing.T) {
	t.Parallel()
	ca, hellos := mqtttest.NewAuthority(t), make(chan *tls.ClientHelloInfo, 100)
	url := mqtttest.StartWebSocket(t, mqtttest.StartMosquitto(t).Addr, &tls.Config{
		Certificates:       []tls.Certificate{ca.IssueFor("localhost", time.Now().Add(time.Hour)).Certificate},
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) { hellos <- hello; return nil, nil },
	})
	alpn := []string{"x-amzn-mqtt-ca", "http/1.1"}
	l := listen(t, Options{
		URLs: []string{strings.Replace(url, "127.0.0.1", "localhost", 1)}, Credentials: fixed(Credentials{Authorities: ca.Pool(), ALPN: alpn}),
	})
	next(t, l.ups)
	if hello := next(t, hellos); hello.ServerName != "localhost" || !slices.Equal(hello.SupportedProtos, alpn) {
		t.Errorf("got the name %q and the protocols %q", hello.ServerName, hello.SupportedProtos)
	}
}

func TestHugeMessageOnASlowLineOutlastsTheKeepAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, broker := net.Pipe()
		go func() {
			_, _ = packets.ReadPacket(broker)
			go func() { _, _ = io.Copy(io.Discard, broker) }() // a ping's answer would be behind the message
			_, _ = broker.Write(packet(packets.Connack, []byte{0, 0}))
			huge := packet(packets.Publish, append([]byte("\x00\x02in"), make([]byte, 8<<20)...))
			_, _ = broker.Write(huge[:2<<20])
			for part := range slices.Chunk(huge[2<<20:], 32<<10) { // over three minutes in all
				time.Sleep(time.Second)
				_, _ = broker.Write(part)
			}
			_, _ = broker.Write(packet(packets.Publish, []byte("\x00\x02inafter")))
		}()
		alive, lose := context.WithCancelCause(t.Context())
		payloads := make(chan []byte, 2)
		client := mqtt.NewClient(clientOptions(Options{}, Credentials{}, URL{}, newWire(ours, lose)).AddBroker("mqtt://127.0.0.1").
			SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) { payloads <- m.Payload() }))
		if err := connect(t.Context(), alive, client, ours); err != nil {
			t.Fatal(err)
		}
		if kept := len(<-payloads); kept <= 1<<20 || kept > MaxPacket {
			t.Errorf("kept %d bytes", kept)
		}
		select {
		case payload := <-payloads:
			if string(payload) != "after" {
				t.Errorf("got %.10q", payload)
			}
		case <-alive.Done():
			t.Error(context.Cause(alive))
		}
		client.Disconnect(0)
		time.Sleep(time.Hour) // the broker's end drains
	})
}
