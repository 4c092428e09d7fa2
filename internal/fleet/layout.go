package fleet

import (
	"strings"

	"github.com/tapwheel/tapwheel/gateway/api"
)

// Layout is what comes before and after a gateway's id in the topic of its status.
type Layout struct{ before, after string }

// LayoutOf takes a fleet's layout from one gateway's topics, if a level of them is its id.
func LayoutOf(topics api.Topics, id string) (Layout, bool) {
	status := topics.Status()
	at := strings.LastIndex("/"+string(topics)+"/", "/"+id+"/")
	if at < 0 {
		return Layout{}, false
	}
	return Layout{status[:at], status[at+len(id):]}, true
}

func (l Layout) topicOf(id string) string { return l.before + id + l.after }

// gatewayOf takes a dot and a slash as the same, as RabbitMQ does. No id has a slash.
func (l Layout) gatewayOf(topic string) (id string, isStatus bool) {
	dotted := func(text string) string { return strings.ReplaceAll(text, "/", ".") }
	id = strings.TrimSuffix(strings.TrimPrefix(dotted(topic), dotted(l.before)), dotted(l.after))
	return id, dotted(topic) == dotted(l.topicOf(id))
}
