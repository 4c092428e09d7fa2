package notify

import (
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// maxPlainBytes keeps a message under 100 KB, where many web servers start to refuse.
const maxPlainBytes = 96_000

// plainMessage is what a program is posted.
type plainMessage struct {
	Gateway string       `json:"gateway"`
	Events  []plainEvent `json:"events"`
	Dropped int          `json:"dropped,omitempty"`
	Test    bool         `json:"test,omitempty"`
}

type plainEvent struct {
	api.Event
	Name string `json:"name,omitempty"`
}

// plainOf takes as many notices as fit, from the oldest.
func plainOf(gatewayID string, notices []*store.Notice, language words.Language) plainMessage {
	message, size := plainMessage{Gateway: gatewayID}, 0
	for _, n := range notices {
		e := plainEvent{api.Event{Event: api.EventRaised, At: n.At, Alert: alertOf(n).Worded(string(n.Alert.Device)).In(language)}, n.Name}
		if n.Cleared {
			e.Event.Event = api.EventCleared
		}
		size += len(jsonPost(e).body) + len(",")
		if size > maxPlainBytes {
			break
		}
		message.Events, message.Dropped = append(message.Events, e), message.Dropped+n.Dropped
	}
	return message
}

func alertOf(n *store.Notice) api.Alert {
	a := n.Alert
	return api.Alert{Kind: api.AlertKind(a.Kind), Device: a.Device, Subject: a.Subject, Since: a.Since, Detail: a.Detail}
}
