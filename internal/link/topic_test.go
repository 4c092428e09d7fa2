package link

import (
	"errors"
	"testing"
)

func TestSpaceIsRefusedOnlyForABrokerThatHangsUpOnIt(t *testing.T) {
	const topic = "zigbee2mqtt/staff room/set"
	if err := (topicRules{}).checkTopic(topic, 0); err != nil {
		t.Error(err)
	}
	if err := (topicRules{noSpaces: true}).checkTopic(topic, 0); !errors.Is(err, ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
