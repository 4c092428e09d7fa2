package mqtttest

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"log/slog"
	"net"
	"net/url"
	"sync"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

// Client is a client with a clean session. It works at QoS 1, does not
// reconnect, and fails the test on any error.
type Client struct {
	t    testing.TB
	paho mqtt.Client
	// answered is closed once the latest answer has gone. Only handlers use it, and they take turns.
	answered chan struct{}
}

// Login is who a client says it is. Every field is optional.
type Login struct {
	Username, Password, ClientID string
	// TLS makes the connection use TLS.
	TLS *tls.Config
}

// Connect connects anonymously to a broker such as "mqtt://127.0.0.1:1883".
func Connect(t testing.TB, brokerURL string) *Client {
	t.Helper()
	return ConnectAs(t, brokerURL, Login{})
}

// ConnectAs is Connect with a login.
func ConnectAs(t testing.TB, brokerURL string, login Login) *Client {
	t.Helper()
	c, err := TryConnect(t, brokerURL, login)
	if err != nil {
		t.Fatalf("connect to %s as %q: %v", brokerURL, login.Username, err)
	}
	return c
}

// TryConnect is ConnectAs for a login that may be refused.
func TryConnect(t testing.TB, brokerURL string, login Login) (*Client, error) {
	c := &Client{t: t, paho: mqtt.NewClient(mqtt.NewClientOptions().
		AddBroker(brokerURL).
		SetClientID(cmp.Or(login.ClientID, "test-"+rand.Text())).
		SetUsername(login.Username).
		SetPassword(login.Password).
		SetProtocolVersion(4).
		SetAutoReconnect(false).
		SetConnectTimeout(patience).
		SetKeepAlive(time.Hour). // a busy machine is no lost connection
		SetLogger(slog.New(slog.DiscardHandler)).
		SetCustomOpenConnectionFn(func(u *url.URL, _ mqtt.ClientOptions) (net.Conn, error) {
			if login.TLS != nil {
				return tls.Dial("tcp", u.Host, login.TLS)
			}
			return net.Dial("tcp", u.Host) // never through $ALL_PROXY
		}))}
	token := c.paho.Connect()
	<-token.Done()
	if err := token.Error(); err != nil {
		return nil, err
	}
	t.Cleanup(func() { c.paho.Disconnect(1000) })
	return c, nil
}

// Connected reports whether the connection still stands.
func (c *Client) Connected() bool { return c.paho.IsConnectionOpen() }

// Publish returns once the broker has acknowledged the message.
func (c *Client) Publish(topic, payload string) {
	c.t.Helper()
	c.await("publish to "+topic, c.paho.Publish(topic, 1, false, payload))
}

// PublishRetained is Publish with the retain flag.
func (c *Client) PublishRetained(topic, payload string) {
	c.t.Helper()
	c.await("publish to "+topic, c.paho.Publish(topic, 1, true, payload))
}

// Send publishes at QoS 0, and waits for nothing.
func (c *Client) Send(topic, payload string) { c.paho.Publish(topic, 0, false, payload) }

// Subscribe returns once the broker has granted the filter. Subscribing to
// the same filter again takes it from the earlier inbox.
func (c *Client) Subscribe(filter string) *Inbox {
	c.t.Helper()
	in, granted := c.TrySubscribe(filter)
	if !granted {
		c.t.Fatalf("subscribe to %s: refused", filter)
	}
	return in
}

// TrySubscribe is Subscribe for a filter that may be refused.
func (c *Client) TrySubscribe(filter string) (in *Inbox, granted bool) {
	c.t.Helper()
	in = &Inbox{t: c.t, filter: filter, arrived: make(chan struct{}, 1)}
	token := c.paho.Subscribe(filter, 1, in.add)
	c.await("subscribe to "+filter, token)
	return in, token.(*mqtt.SubscribeToken).Result()[filter] <= 2
}

// Answer replies, at QoS 0 and in order, to every message on a filter.
func (c *Client) Answer(filter string, reply func(Received) (topic, payload string)) {
	c.t.Helper()
	c.await("subscribe to "+filter, c.paho.Subscribe(filter, 1, func(client mqtt.Client, m mqtt.Message) {
		topic, payload := reply(Received{Topic: m.Topic(), Payload: string(m.Payload())})
		earlier, sent := c.answered, make(chan struct{})
		c.answered = sent
		go func() { // a handler must not wait
			defer close(sent)
			if earlier != nil {
				<-earlier
			}
			client.Publish(topic, 0, false, payload)
		}()
	}))
}

func (c *Client) await(what string, token mqtt.Token) {
	c.t.Helper()
	if !token.WaitTimeout(patience) {
		c.t.Fatalf("%s: no answer in %s", what, patience)
	}
	if err := token.Error(); err != nil {
		c.t.Fatalf("%s: %v", what, err)
	}
}

// Received is a message and the time it arrived.
type Received struct {
	Topic, Payload string
	Retained       bool
	At             time.Time
}

// Inbox keeps a subscription's messages, in order, until they are read.
type Inbox struct {
	t       testing.TB
	filter  string
	arrived chan struct{}

	mu     sync.Mutex
	unread []Received
}

func (in *Inbox) add(_ mqtt.Client, m mqtt.Message) {
	received := Received{m.Topic(), string(m.Payload()), m.Retained(), time.Now()}
	in.mu.Lock()
	in.unread = append(in.unread, received)
	in.mu.Unlock()
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

func (in *Inbox) take() (m Received, ok bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if ok = len(in.unread) > 0; ok {
		m, in.unread = in.unread[0], in.unread[1:]
	}
	return m, ok
}

// Next gives the next message, or fails the test after two minutes.
func (in *Inbox) Next() Received {
	in.t.Helper()
	return in.Until(func(Received) bool { return true })
}

// Until skips messages until one matches, or fails the test after two minutes.
func (in *Inbox) Until(matches func(Received) bool) Received {
	in.t.Helper()
	deadline := time.After(patience)
	var last Received
	for skipped := 0; ; {
		for m, ok := in.take(); ok; m, ok = in.take() {
			if matches(m) {
				return m
			}
			last = m
			skipped++
		}
		select {
		case <-in.arrived:
		case <-deadline:
			in.t.Fatalf("%s: nothing suitable in %s; skipped %d, the last being %q %.300q", in.filter, patience, skipped, last.Topic, last.Payload)
		}
	}
}
