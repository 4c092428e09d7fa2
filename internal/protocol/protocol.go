// Package protocol turns the JSON of a request into a [api.Request]. Every
// way into the gateway reads requests here, so they all accept the same ones.
package protocol

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/bom"
	"github.com/tapwheel/tapwheel/words"
)

// The limits of a request.
const (
	MaxBytes = 1 << 20
	MaxItems = 10_000

	maxRequestID = 128 // bytes
)

// verbs gives the reader of one payload, or one item, of each verb.
var verbs = map[api.Verb]func(object) api.Change{
	api.VerbSchedule: readSchedule,
	api.VerbDevice:   readDevice,
	api.VerbCalendar: readCalendar,
	api.VerbOverride: readOverride,
	api.VerbLock:     readLock,
	api.VerbDelete:   readDelete,
	api.VerbSite:     readSite,
	api.VerbSync:     nil, // it has no payload
}

// Verbs lists those that a request may have, in order.
func Verbs() []api.Verb { return slices.Sorted(maps.Keys(verbs)) }

// Parse reads a request. Even when it fails, the Request holds the verb and,
// if it could be read, the request_id, so that the refusal can be addressed.
// The size of an error does not depend on the size of the input.
func Parse(verb api.Verb, payload []byte) (api.Request, *api.Error) {
	return parse(verb, payload, &parsing{})
}

// ParseQueued is Parse for a request that may have waited in a broker's queue.
// One that could do harm by acting late must then say when it expires.
func ParseQueued(verb api.Verb, payload []byte) (api.Request, *api.Error) {
	return parse(verb, payload, &parsing{queued: true})
}

func parse(verb api.Verb, payload []byte, state *parsing) (api.Request, *api.Error) {
	text := bom.Decode(payload)
	request := api.Request{ID: findRequestID(text), Verb: api.Verb(clip(string(verb), maxName))}
	read, known := verbs[verb]
	if !known {
		return request, api.Refusal(api.CodeInvalid, "", "json.verb", request.Verb, words.List(append(Verbs(), Reads()...), ", "))
	}
	body, err := readBody(text, len(payload), state)
	if err != nil {
		return request, err
	}
	var changes []api.Change
	if read == nil {
		body.allow("request_id")
	} else if request.Listed = body.has("items"); request.Listed {
		common := readETag(body.take("if_match"))
		body.allow("items")
		for _, item := range body.need("items", "give.items").list(MaxItems) {
			if state.err == nil {
				changes = append(changes, readItem(item.object(), read, common))
			}
		}
	} else {
		changes = append(changes, readItem(body, read, ""))
	}
	if state.err == nil {
		request.Changes = changes
	}
	if request.ID != "" {
		hash := sha256.New()
		hash.Write([]byte(verb + " "))
		hash.Write(payload)
		copy(request.Digest[:], hash.Sum(nil))
	}
	return request, state.err
}

// readBody gives a request's object without its request_id. size is that of the payload as it came.
func readBody(text []byte, size int, state *parsing) (object, *api.Error) {
	if size > MaxBytes {
		return object{}, api.Refusal(api.CodeTooLarge, "", "json.too_large")
	}
	if err := checkSyntax(text); err != nil {
		return object{}, err
	}
	root := value{raw: text, parsing: state}
	if root.kind() == kindList {
		root.fail("json.is_list")
	}
	body := root.object()
	readRequestID(body.take("request_id"))
	return body, nil
}

// readItem reads one payload. With no if_match of its own, it takes the request's.
func readItem(o object, read func(object) api.Change, common api.ETag) api.Change {
	o.either("if_match", "if_absent")
	etag, absent := cmp.Or(readETag(o.take("if_match")), common), o.take("if_absent").boolOr(false)
	switch {
	case absent:
		return api.IfAbsent{Change: read(o)}
	case etag != "":
		return api.IfMatch{ETag: etag, Change: read(o)}
	}
	return read(o)
}

// readETag refuses an empty one, which a sender that failed to read an etag would send.
func readETag(v value) api.ETag {
	etag := strings.TrimSpace(v.text())
	if v.given() && etag == "" {
		v.fail("json.etag")
	}
	return api.ETag(etag)
}

// findRequestID works on a malformed request too, up to the point of damage.
func findRequestID(text []byte) string {
	for key, raw := range members(text) {
		if strings.EqualFold(key, "request_id") {
			return readRequestID(value{raw: raw, parsing: new(parsing)})
		}
	}
	return ""
}

func readRequestID(v value) string {
	id := v.textOrDigits()
	if len(id) > maxRequestID {
		v.refuse(api.CodeTooLarge, words.Say("json.long_id", len(id), maxRequestID))
		return ""
	}
	return id
}
