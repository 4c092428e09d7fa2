// Package protocol turns the JSON of a request into a [gateway.Request]. Every
// way into the gateway reads requests here, so they all accept the same ones.
package protocol

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/gateway"
)

// The limits of a request.
const (
	MaxBytes = 1 << 20
	MaxItems = 10_000

	maxRequestID = 128 // bytes
)

// verbs gives the reader of one payload, or one item, of each verb.
var verbs = map[gateway.Verb]func(object) gateway.Change{
	gateway.VerbSchedule: readSchedule,
	gateway.VerbDevice:   readDevice,
	gateway.VerbCalendar: readCalendar,
	gateway.VerbOverride: readOverride,
	gateway.VerbLock:     readLock,
	gateway.VerbDelete:   readDelete,
	gateway.VerbSync:     nil, // it has no payload
}

// Parse reads a request. Even when it fails, the Request holds the verb and,
// if it could be read, the request_id, so that the refusal can be addressed.
// The size of an error does not depend on the size of the input.
func Parse(verb gateway.Verb, payload []byte) (gateway.Request, *gateway.Error) {
	return parse(verb, payload, &parsing{})
}

// ParseQueued is Parse for a request that may have waited in a broker's queue.
// One that could do harm by acting late must then say when it expires.
func ParseQueued(verb gateway.Verb, payload []byte) (gateway.Request, *gateway.Error) {
	return parse(verb, payload, &parsing{queued: true})
}

func parse(verb gateway.Verb, payload []byte, state *parsing) (gateway.Request, *gateway.Error) {
	text := decodeText(payload)
	request := gateway.Request{ID: findRequestID(text), Verb: gateway.Verb(clip(string(verb), maxName))}
	read, known := verbs[verb]
	if !known {
		return request, gateway.Errorf(gateway.CodeInvalid, "", "%q is not a verb; use one of %s", request.Verb, verbNames())
	}
	if len(payload) > MaxBytes {
		return request, gateway.Errorf(gateway.CodeTooLarge, "", "the request is over 1 MiB; send it as several smaller ones")
	}
	if err := checkSyntax(text); err != nil {
		return request, err
	}

	root := value{raw: text, parsing: state}
	if root.kind() == kindList {
		root.fail(`the request is a list; send several payloads as {"items": [...]}`)
	}
	body := root.object()
	readRequestID(body.take("request_id"))
	var changes []gateway.Change
	if read == nil {
		body.allow("request_id")
	} else if request.Listed = body.has("items"); request.Listed {
		body.allow("items")
		for _, item := range body.need("items", "a list of payloads").list(MaxItems) {
			if state.err == nil {
				changes = append(changes, read(item.object()))
			}
		}
	} else {
		changes = append(changes, read(body))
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
		v.refuse(gateway.CodeTooLarge, "has %d bytes; use at most %d", len(id), maxRequestID)
		return ""
	}
	return id
}

func verbNames() string {
	var names []string
	for _, verb := range slices.Sorted(maps.Keys(verbs)) {
		names = append(names, string(verb))
	}
	return strings.Join(names, ", ")
}
