package protocol

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/words"
)

// object is a JSON object whose keys match in any letter case.
type object struct {
	value
	members []member
}

type member struct {
	key string
	raw json.RawMessage
}

func (v value) object() object {
	o := object{value: v}
	if v.kind() != kindObject {
		v.fail("json.wrong_type", kindObject, v.describe())
	}
	for key, raw := range members(v.raw) {
		o.members = append(o.members, member{key, raw})
	}
	return o
}

// allow refuses every other key. Call it before reading, so that a misspelt key
// is reported as itself and not as a missing one.
func (o object) allow(keys ...string) {
	for _, m := range o.members {
		if !slices.ContainsFunc(keys, m.is) {
			escaped := quote(m.key)
			o.child(escaped[1:len(escaped)-1]).fail("json.unknown_key", escaped, strings.Join(keys, ", "))
			return
		}
	}
}

func (m member) is(key string) bool { return strings.EqualFold(m.key, key) }

func (o object) has(keys ...string) bool {
	return slices.ContainsFunc(o.members, func(m member) bool { return slices.ContainsFunc(keys, m.is) })
}

// get gives a key's value, which may be missing. It refuses a repeated key.
func (o object) get(key string) value {
	v := o.child(key)
	for _, m := range o.members {
		if m.is(key) {
			if v.raw != nil {
				v.fail("json.repeated_key", quote(m.key))
				break
			}
			v.raw = m.raw
		}
	}
	return v
}

// need is get for a required key. The remedy describes a good value.
func (o object) need(key string, remedy words.Kind) value {
	v := o.get(key)
	if !v.given() {
		v.fail("json.missing", words.Say(remedy))
	}
	return v
}

// either refuses two keys that rule each other out.
func (o object) either(key, other string) {
	if v := o.get(other); v.given() && o.get(key).given() {
		v.fail("json.either", quote(key))
	}
}

// take is get for a key that later readers of the object should not see.
func (o *object) take(key string) value {
	v := o.get(key)
	o.members = slices.DeleteFunc(o.members, func(m member) bool { return m.is(key) })
	return v
}

func (o object) child(key string) value {
	if o.path != "" {
		key = o.path + "." + key
	}
	return value{path: key, parsing: o.parsing}
}
