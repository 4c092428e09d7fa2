package broker

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// clientID is the name under which an MQTT client keeps its session.
type clientID string

// sessions knows whose each client id is, and what it has subscribed to.
type sessions struct {
	server *server.Server
	mu     sync.Mutex
	byID   map[clientID]*session
}

type session struct {
	id clientID
	// login is "" at a broker that has none.
	login string
	seen  time.Time
	// admitted are its connections: more than one while a client takes over.
	admitted []connection
	// lasting says that the session outlives its connection.
	lasting  bool
	subjects map[string]byte
	// consumers are the server's queues for it, one for each subscription above QoS 0.
	consumers []string
}

// connection is a client that was let in.
type connection struct {
	number uint64
	login  string
}

// connections gives those of a session that are still open. The server's own
// list will not do: it reads clients while their CONNECT is being written to them.
func (s *sessions) connections(held *session) []connection {
	held.admitted = slices.DeleteFunc(held.admitted, func(c connection) bool { return s.server.GetClient(c.number) == nil })
	return held.admitted
}

// disconnect closes the connections of each login that has lapsed.
func (s *sessions) disconnect(lapsed func(login string) bool) {
	var all []connection
	s.mu.Lock()
	for _, held := range s.byID {
		all = append(all, held.admitted...)
	}
	s.mu.Unlock()
	for _, c := range all {
		if lapsed(c.login) {
			_ = s.server.DisconnectClientByID(c.number) // fails only if it has already gone
		}
	}
}

// claim gives a client id to a login, unless it is another's. It is another's
// while that one is connected, and while a back end's session waits for it. An
// absent device holds none, so that a plug can be given a new login.
func (s *sessions) claim(id clientID, by connection, r *rules) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	held, login := s.byID[id], by.login
	switch {
	case held == nil:
		held = &session{id: id}
		s.byID[id] = held
	case login == gatewayUser: // it has come back, or is ending the session
		login = held.login
	case held.login == login || string(id) == login:
	case held.login == gatewayUser, held.lasting && r.isBackEnd(held.login):
		return false
	case held.login != "" && slices.ContainsFunc(s.connections(held), func(c connection) bool { return c.login == held.login }):
		return false
	}
	held.login, held.seen, held.admitted = login, time.Now(), append(s.connections(held), by)
	return true
}

// saved takes the record that the server stores once a connect or a subscribe
// has taken effect, and gives the subjects that are new in it.
func (s *sessions) saved(data []byte) (added []string) {
	var record struct {
		ID    clientID
		Clean bool
		Subs  map[string]byte
		Cons  map[string]server.ConsumerConfig
	}
	if json.Unmarshal(data, &record) != nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.byID[record.ID]
	if held == nil {
		return nil
	}
	for subject, qos := range record.Subs {
		if was, had := held.subjects[subject]; !had || was != qos {
			added = append(added, subject)
		}
	}
	held.lasting, held.subjects, held.consumers = !record.Clean, record.Subs, nil
	for _, consumer := range record.Cons {
		held.consumers = append(held.consumers, consumer.Durable)
	}
	return added
}

// absent lists the lasting sessions whose clients are away, the longest away
// first, and forgets the ids that have neither a client nor a session.
func (s *sessions) absent(now time.Time) (away []session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, held := range s.byID {
		switch {
		case len(s.connections(held)) > 0:
			held.seen = now
		case !held.lasting && now.Sub(held.seen) > greetingTimeout: // until then its record may be on its way
			delete(s.byID, id)
		case held.lasting && held.login != gatewayUser:
			away = append(away, *held)
		}
	}
	slices.SortFunc(away, func(a, b session) int { return a.seen.Compare(b.seen) })
	return away
}
