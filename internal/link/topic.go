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

// CheckFilter reports why some broker would refuse a topic filter.
func CheckFilter(filter string) error { return topicRules{noSpaces: true}.checkFilter(filter, 0) }

// topicRules says what a broker takes.
type topicRules struct{ noSpaces bool }

func (r topicRules) checkTopic(topic string, qos byte) error {
	if strings.ContainsAny(topic, "+#") {
		return fmt.Errorf("topic %.80q is %w: it has a wildcard", topic, ErrInvalid)
	}
	return r.checkFilter(topic, qos)
}

func (r topicRules) checkFilter(filter string, qos byte) error {
	var fault string
	switch {
	case qos > 1:
		fault = "use QoS 0 or 1"
	case filter == "" || len(filter) > math.MaxUint16:
		fault = "use 1 to 65535 bytes"
	case !utf8.ValidString(filter) || strings.ContainsFunc(filter, isNotText):
		fault = "it has a character that is not text"
	case r.noSpaces && strings.Contains(filter, " "):
		fault = "it has a space"
	case hasMisplacedWildcard(filter):
		fault = "a wildcard must fill its level, and # must come last"
	default:
		return nil
	}
	return fmt.Errorf("topic %.80q is %w: %s", filter, ErrInvalid, fault)
}

func isNotText(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r)
}

func hasMisplacedWildcard(filter string) bool {
	for level := range strings.SplitSeq(filter, "/") {
		if len(level) > 1 && strings.ContainsAny(level, "+#") {
			return true
		}
	}
	return strings.Contains(filter, "#/")
}
