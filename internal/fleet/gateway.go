package fleet

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

const maxVersionBytes = 100

// Problem says why nothing is known of a gateway.
type Problem string

// The problems.
const (
	NoStatus   Problem = "no status"
	Unreadable Problem = "unreadable status"
)

// Gateway is what one gateway last said. Its text is safe to print, and what
// is unknown is nil.
type Gateway struct {
	ID          string                `json:"id"`
	Online      *bool                 `json:"online"`
	Version     *string               `json:"version"`
	Devices     *int                  `json:"devices"`
	AlertCounts map[api.AlertKind]int `json:"alert_counts"`
	Problem     Problem               `json:"problem,omitempty"`
}

// parse takes the id from the topic, which a broker's access rules can vouch
// for, and never from the payload.
func parse(id string, payload []byte) Gateway {
	var g Gateway
	if json.Unmarshal(payload, &g) != nil || !g.plausible() {
		return Gateway{ID: id, Problem: Unreadable}
	}
	g.ID, g.Problem = id, ""
	return g
}

// plausible allows kinds of alert that only a later version knows.
func (g Gateway) plausible() bool {
	const maxKinds = 64
	for kind, n := range g.AlertCounts {
		if n < 0 || devices.CheckName(string(kind)) != nil {
			return false
		}
	}
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	if v := g.Version; v != nil && (len(*v) > maxVersionBytes || strings.ContainsFunc(*v, unprintable)) {
		return false
	}
	return g.Online != nil && (g.Devices == nil || *g.Devices >= 0) && len(g.AlertCounts) <= maxKinds
}
