package link

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ErrInvalid marks a message or filter that was not sent, because a broker
// would hang up on it. The session stays usable.
var ErrInvalid = errors.New("not valid in MQTT")

// CheckFilter reports why a broker would refuse a topic filter.
func CheckFilter(filter string) error { return checkFilter(filter, 0) }

func checkTopic(topic string, qos byte) error {
	if strings.ContainsAny(topic, "+#") {
		return fmt.Errorf("topic %.80q is %w: it has a wildcard", topic, ErrInvalid)
	}
	return checkFilter(topic, qos)
}

func checkFilter(filter string, qos byte) error {
	var fault string
	switch {
	case qos > 1:
		fault = "use QoS 0 or 1"
	case filter == "" || len(filter) > math.MaxUint16:
		fault = "use 1 to 65535 bytes"
	case !utf8.ValidString(filter) || strings.ContainsFunc(filter, upsetsBrokers):
		fault = "it has a space or a character that is not text"
	case hasMisplacedWildcard(filter):
		fault = "a wildcard must fill its level, and # must come last"
	default:
		return nil
	}
	return fmt.Errorf("topic %.80q is %w: %s", filter, ErrInvalid, fault)
}

// MQTT allows a space, but nats-server disconnects on one.
func upsetsBrokers(r rune) bool {
	return r == ' ' || unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r)
}

func hasMisplacedWildcard(filter string) bool {
	for level := range strings.SplitSeq(filter, "/") {
		if len(level) > 1 && strings.ContainsAny(level, "+#") {
			return true
		}
	}
	return strings.Contains(filter, "#/")
}
