// Package refusals remembers the clients that a broker has lately turned away.
// It keeps no user name, since that may be a password in the wrong field.
package refusals

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

const (
	// lasts is well over the longest pause between a plug's attempts.
	lasts      = 10 * time.Minute
	maxClients = 100
	unnamed    = "<unknown>"
)

// MosquittoLog is where Mosquitto publishes its notices, given "log_dest topic".
const MosquittoLog = "$SYS/broker/log/N"

var (
	mosquittoRefused    = regexp.MustCompile(`^(?:[^ ]+: )?Client (.+?)(?: \[[^ ]+\])? disconnected[,:] not authorised\.$`)
	mosquittoConnecting = regexp.MustCompile(`^(?:[^ ]+: )?New connection from ([^ ]+):\d+ on port`)
	mosquittoAccepted   = regexp.MustCompile(`^(?:[^ ]+: )?New client connected from ([^ ]+):\d+ as (.+?) \(p\d`)
)

// Log is safe for concurrent use, and its zero value is empty.
type Log struct {
	mu         sync.Mutex
	refused    map[string]time.Time // by client id, or address
	connecting []string             // the hosts that Mosquitto has yet to answer
}

// Note takes a broker's answer to a client. Being let in ends its refusal.
func (l *Log) Note(now time.Time, clientID string, accepted bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.note(now, clientID, accepted)
}

func (l *Log) note(now time.Time, clientID string, accepted bool) {
	if l.refused == nil {
		l.refused = map[string]time.Time{}
	}
	id := strings.Trim(fmt.Sprintf("%.40q", clientID), `"`)
	if _, known := l.refused[id]; accepted {
		delete(l.refused, id)
	} else if known || len(l.refused) < maxClients {
		l.refused[id] = now
	}
}

// ReadMosquitto takes a message from MosquittoLog. Some versions do not name the
// client that they refuse. It is then known by its address, if only one was connecting.
func (l *Log) ReadMosquitto(now time.Time, line []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := string(line)
	if found := mosquittoConnecting.FindStringSubmatch(text); found != nil && len(l.connecting) < maxClients {
		l.connecting = append(l.connecting, found[1])
	}
	if found := mosquittoAccepted.FindStringSubmatch(text); found != nil {
		l.connecting = slices.DeleteFunc(l.connecting, func(host string) bool { return host == found[1] })
		l.note(now, found[1], true)
		l.note(now, found[2], true)
	}
	if found := mosquittoRefused.FindStringSubmatch(text); found != nil {
		client := found[1]
		if hosts := slices.Compact(l.connecting); client == unnamed && len(hosts) == 1 {
			client = hosts[0]
			delete(l.refused, unnamed) // no login could end that; if it was another client, it will be back
		}
		l.connecting = nil
		l.note(now, client, false)
	}
}

// Cause names the first few clients that are being refused. It is nil if there are none.
func (l *Log) Cause(now time.Time) error {
	const named = 3
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.refused, func(_ string, at time.Time) bool { return now.Sub(at) > lasts })
	ids := slices.Sorted(maps.Keys(l.refused))
	switch {
	case len(ids) == 0:
		return nil
	case len(ids) > named:
		return words.Say("refusals.more", words.Join("list.comma", ids[:named]), len(ids)-named)
	}
	return words.Join("list.comma", ids)
}
