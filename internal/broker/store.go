package broker

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// streamName is one of the streams in which nats-server keeps its MQTT state.
type streamName string

const (
	queueStream    streamName = "$MQTT_msgs"
	retainedStream streamName = "$MQTT_rmsgs"

	sessionRecords = "$MQTT.sess.>"
	// maxRetained is the largest message that is retained. Larger ones are only delivered.
	maxRetained = 256 << 10
	// maxMessages bounds the bookkeeping of a stream of tiny messages.
	maxMessages = 250_000
)

// streams replace those that the server would make, which are files that grow
// until no client can connect. These are in memory and each has its own limit.
// All but the QoS 2 messages on their way in make room by dropping the oldest.
var streams = []server.StreamConfig{
	{Name: string(queueStream), Subjects: []string{"$MQTT.msgs.>"}, MaxBytes: 64 << 20, Retention: server.InterestPolicy},
	{Name: string(retainedStream), Subjects: []string{"$MQTT.rmsgs.>"}, MaxBytes: 64 << 20, MaxMsgsPer: 1, MaxMsgSize: maxRetained},
	{Name: "$MQTT_sess", Subjects: []string{sessionRecords}, MaxBytes: 16 << 20, MaxMsgsPer: 1},
	{Name: "$MQTT_out", Subjects: []string{"$MQTT.out.>"}, MaxBytes: 1 << 20, Retention: server.InterestPolicy},
	{
		Name: "$MQTT_qos2in", Subjects: []string{"$MQTT.qos2.in.>"}, MaxBytes: 16 << 20, MaxMsgsPer: 1,
		Discard: server.DiscardNew, DiscardNewPer: true, MaxAge: 10 * time.Minute,
	},
}

// storeBytes is the server's limit, which no stream may ever make it reach.
func storeBytes() (sum int64) {
	for _, stream := range streams {
		sum += stream.MaxBytes + maxPayload
	}
	return sum
}

// store is the server's own interface to its streams, reached within the process.
type store struct {
	conn    *nats.Conn
	timeout time.Duration
}

func openStore(s *server.Server, password string) (*store, error) {
	conn, err := nats.Connect("", nats.InProcessServer(s), nats.UserInfo(gatewayUser, password), nats.Timeout(startTimeout), nats.MaxReconnects(-1))
	if err != nil {
		return nil, err
	}
	opened := &store{conn, startTimeout}
	for _, stream := range streams {
		stream.Storage, stream.MaxMsgs = server.MemoryStorage, maxMessages
		if err := opened.ask(fmt.Sprintf(server.JSApiStreamCreateT, stream.Name), stream, &server.JSApiStreamCreateResponse{}); err != nil {
			conn.Close()
			return nil, err
		}
	}
	return opened, nil
}

func (s *store) ask(subject string, request any, response interface{ ToError() error }) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	reply, err := s.conn.Request(subject, body, s.timeout)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(reply.Data, response); err != nil {
		return err
	}
	return response.ToError()
}

// onSessionSaved hands over each session's record as it is stored, in order.
func (s *store) onSessionSaved(handle func(record []byte)) error {
	if _, err := s.conn.Subscribe(sessionRecords, func(m *nats.Msg) { handle(m.Data) }); err != nil {
		return err
	}
	return s.conn.Flush()
}

// usage gives a stream's messages, and the share of its limit that they take.
func (s *store) usage(name streamName) (messages uint64, share float64, err error) {
	var info server.JSApiStreamInfoResponse
	if err := s.ask(fmt.Sprintf(server.JSApiStreamInfoT, name), struct{}{}, &info); err != nil {
		return 0, 0, err
	}
	state := info.State
	return state.Msgs, max(float64(state.Bytes)/float64(info.Config.MaxBytes), float64(state.Msgs)/maxMessages), nil
}

// waitingFor counts the messages queued for these consumers. One that has gone has none.
func (s *store) waitingFor(consumers []string) (messages uint64) {
	for _, name := range consumers {
		var info server.JSApiConsumerInfoResponse
		if s.ask(fmt.Sprintf(server.JSApiConsumerInfoT, queueStream, name), struct{}{}, &info) == nil {
			messages += info.NumPending + uint64(info.NumAckPending)
		}
	}
	return messages
}
