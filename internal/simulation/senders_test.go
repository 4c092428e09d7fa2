package simulation

import (
	"encoding/json"
	"fmt"

	"github.com/tapwheel/tapwheel/devices"
)

func (w *world) sendFromBackEnd() { w.sendRequest(true) }

func (w *world) sendOnSite() { w.sendRequest(false) }

// compose starts a request, by someone who sees the site as it is now.
func (w *world) compose(verb string, backEnd bool) request {
	w.writer = author{backEnd: backEnd, wrote: w.tick(), present: !backEnd}
	return request{verb: verb, author: w.writer}
}

func (w *world) sendRequest(backEnd bool) {
	g := draw(w, w.generators)
	r := w.compose(g.verb, backEnd)
	var items []object
	for range pick(w, 1, 1, 1, 1, 2, 3) {
		item, c := g.make(w, w.someID())
		items, r.changes = append(items, item), append(r.changes, c)
		r.malformed = r.malformed || c == nil
	}
	w.sendItems(r, items)
}

func (w *world) sendItems(r request, items []object) {
	body := items[0]
	r.device, _ = body["device"].(string)
	if !w.calm && w.oneIn(3) {
		w.addETags(&r, items)
	}
	if len(items) > 1 {
		body = object{"items": items}
	}
	if r.named = !w.oneIn(3); r.named {
		body["request_id"] = fmt.Sprintf("%x", w.rand.Uint64())
	}
	r.payload = string(must(json.Marshal(body)))
	switch {
	case r.backEnd:
		w.sent = append(w.sent, r)
		w.enqueue(r)
	case r.present:
		w.submit(r, func() {})
	default: // a dialog that was left open
		w.after(pick(w, 0, w.outage()), func() {
			if !w.calm {
				w.submit(r, func() {})
			}
		})
	}
}

// addETags ties a request to what its author can see, if all its items name a device or a group that exists.
func (w *world) addETags(r *request, items []object) {
	var seen []sight
	for _, item := range items {
		var s sight
		s.device, _ = item["device"].(string)
		s.group, _ = item["group"].(string)
		if s.etag = w.etagOf(s); s.etag == "" {
			return
		}
		seen = append(seen, s)
	}
	for i, item := range items {
		item["if_match"] = seen[i].etag
	}
	r.seen, r.present = seen, false
}

func (w *world) etagOf(s sight) string {
	switch {
	case w.process == nil:
		return ""
	case s.device != "":
		status, _ := w.process.core.DeviceStatus(devices.ID(s.device))
		return string(status.ETag)
	case s.group != "":
		group, _ := w.process.core.Group(devices.GroupName(s.group))
		return string(group.ETag)
	}
	return ""
}

func (w *world) enqueue(r request) {
	w.note("the back end sends %s %s", r.verb, r.payload)
	w.cloud.queue = append(w.cloud.queue, &letter{request: r})
	w.deliverQueue()
}

func (w *world) repeatRequest() {
	if len(w.sent) > 0 {
		w.enqueue(pick(w, w.sent[len(w.sent)-1], pick(w, w.sent...)))
	}
}
