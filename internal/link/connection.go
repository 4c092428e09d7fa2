package link

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/url"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"golang.org/x/sync/semaphore"
)

const (
	defaultKeepAlive = 20 * time.Second
	networkTimeout   = 10 * time.Second
	goodbyeTimeout   = time.Second

	// The inbox holds more than a broker sends unacknowledged, so a slow
	// Receive does not keep pings, PUBACKs and SUBACKs from being read.
	inboxMessages = 2048
	inboxBytes    = 8 * MaxPacket
)

// converse makes one connection and holds the conversation on it. No call
// into the conversation outlives it.
func converse(run context.Context, o Options, broker URL, talk Conversation, connected func()) (err error) {
	var credentials Credentials
	if o.Credentials != nil {
		if credentials, err = o.Credentials(); err != nil {
			return err
		}
	}
	socket, err := broker.dial(run, credentials)
	if err != nil {
		return plainCause(err)
	}
	// alive outlasts run, for the last publish; active ends with either.
	alive, lose := context.WithCancelCause(context.WithoutCancel(run))
	defer lose(nil)
	active, deactivate := context.WithCancel(run)
	context.AfterFunc(alive, deactivate)

	in := inbox{make(chan Incoming, inboxMessages), semaphore.NewWeighted(inboxBytes)}
	var receiver sync.WaitGroup
	receiver.Go(func() { in.deliver(active, talk) })
	defer receiver.Wait()

	line := newWire(socket, lose)
	line.long = o.LongTopics
	go line.out.run(alive)
	var conn net.Conn = line
	if o.OnlyQoS0 {
		conn = newShortcut(line, func(m Message) { in.add(active, Incoming{Message: m, Ack: func() {}}) })
	}
	client := mqtt.NewClient(clientOptions(o, credentials, broker, conn).
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) {
			in.add(active, Incoming{Message{m.Topic(), m.Payload(), m.Qos(), m.Retained()}, m.MessageID(), m.Duplicate(), m.Ack})
		}))
	defer func() {
		deactivate()
		socket.Close() // before Disconnect, which would cancel the will
		client.Disconnect(uint(goodbyeTimeout.Milliseconds()))
	}()
	if err := connect(run, alive, client, socket); err != nil {
		return err
	}
	connected()

	session := &Session{
		alive: alive, client: client, wire: line, pace: newPace(o.PublishRate, run.Done()),
		window: cmp.Or(o.Window, defaultWindow), topics: topicRules{noSpaces: o.NoSpaces},
	}
	go session.watchAcknowledgements()
	err = talk.Serve(active, session)
	if alive.Err() != nil {
		return context.Cause(alive)
	}
	deactivate()
	goodbye, cancel := context.WithTimeout(alive, goodbyeTimeout)
	defer cancel()
	if session.Flush(goodbye) == nil && run.Err() != nil {
		client.Disconnect(uint(goodbyeTimeout.Milliseconds()))
	}
	return err
}

func connect(ctx, alive context.Context, client mqtt.Client, socket net.Conn) error {
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	token := client.Connect()
	<-token.Done() // bounded by the connect timeout
	if token.Error() == nil {
		return nil
	}
	return cmp.Or(refusals[token.(*mqtt.ConnectToken).ReturnCode()], context.Cause(alive), plainCause(token.Error()))
}

func clientOptions(o Options, c Credentials, broker URL, conn net.Conn) *mqtt.ClientOptions {
	keepAlive := cmp.Or(o.KeepAlive, defaultKeepAlive)
	options := mqtt.NewClientOptions().
		AddBroker(broker.String()).
		SetCustomOpenConnectionFn(func(*url.URL, mqtt.ClientOptions) (net.Conn, error) { return conn, nil }).
		SetLogger(slog.New(slog.DiscardHandler)). // the default formats each line before it discards it
		SetProtocolVersion(4).
		SetClientID(o.ClientID).
		SetUsername(c.Username).
		SetPassword(c.Password).
		SetCleanSession(!o.Persistent).
		SetAutoReconnect(false). // it replays old publishes, in random order
		SetAutoAckDisabled(true).
		SetKeepAlive(keepAlive).
		SetPingTimeout(min(keepAlive, networkTimeout)).
		SetConnectTimeout(networkTimeout).
		SetWriteTimeout(networkTimeout)
	if will := o.Will; will != nil {
		options.SetBinaryWill(will.Topic, will.Payload, will.QoS, will.Retained)
	}
	return options
}

// inbox is a queue between paho and Receive, bounded by count and by size.
type inbox struct {
	queue chan Incoming
	bytes *semaphore.Weighted
}

// weightOf lets a message that is larger than the inbox have it alone.
func weightOf(m Incoming) int64 { return min(int64(len(m.Payload)), inboxBytes) }

func (in inbox) add(ctx context.Context, m Incoming) {
	if in.bytes.Acquire(ctx, weightOf(m)) != nil {
		return
	}
	select {
	case in.queue <- m:
	case <-ctx.Done():
	}
}

func (in inbox) deliver(ctx context.Context, talk Conversation) {
	for ctx.Err() == nil {
		select {
		case m := <-in.queue:
			talk.Receive(ctx, m)
			in.bytes.Release(weightOf(m))
		case <-ctx.Done():
		}
	}
}
