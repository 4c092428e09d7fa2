package aged

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/bench/wire"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/simdevice"
)

// strays is how many plugs belong to no device.
const strays = 20

// plugs is a site's, by number.
type plugs []*simdevice.Plug

func newPlugs(count int) plugs {
	all := make(plugs, count)
	for i := range all {
		_, topic := address(i)
		if all[i] = simdevice.Tasmota(topic); isZigbee(i) {
			all[i] = simdevice.Zigbee2MQTT(topic)
		}
	}
	return all
}

// receive gives the answer of the plug whose id is the topic's second level.
func (all plugs) receive(topic string, payload []byte) []link.Message {
	_, rest, _ := strings.Cut(topic, "/d")
	number, _, _ := strings.Cut(rest, "/")
	if i, err := strconv.Atoi(number); err == nil && i < len(all) {
		return all[i].Receive(link.Message{Topic: topic, Payload: payload})
	}
	return nil
}

const bridgeState = "zigbee2mqtt/bridge/state"

// greet gives what all plugs say on connecting, or only those of the bridge.
func (all plugs) greet(onlyZigbee bool) []link.Message {
	said := []link.Message{{Topic: bridgeState, Payload: []byte(`{"state":"online"}`)}}
	for i, plug := range all {
		if isZigbee(i) {
			said = append(said, plug.Greet()[1:]...) // each would speak for the bridge first
		} else if !onlyZigbee {
			said = append(said, plug.Greet()...)
		}
	}
	return said
}

// report is a reading, as long as a real plug's.
func report(i int, power, kWh float64) link.Message {
	if isZigbee(i) {
		return link.Message{Topic: "zigbee2mqtt/" + id(i), Payload: fmt.Appendf(nil,
			`{"child_lock":"UNLOCK","current":6.52,"energy":%.2f,"indicator_mode":"off/on","linkquality":87,"power":%.0f,"power_outage_memory":"off","state":"ON","voltage":230}`, kWh, power)}
	}
	return link.Message{Topic: "tele/" + id(i) + "/SENSOR", Payload: fmt.Appendf(nil,
		`{"Time":"2026-09-07T12:00:00","ENERGY":{"TotalStartTime":"2025-09-07T12:00:00","Total":%.3f,"Yesterday":3.301,"Today":1.502,"Period":25,`+
			`"Power":%.0f,"ApparentPower":1502,"ReactivePower":41,"Factor":1.00,"Voltage":230,"Current":6.522}}`, kWh, power)}
}

// network is the plugs on a broker, over one connection.
type network struct {
	client *wire.Client

	mu       sync.Mutex
	plugs    plugs
	heard    int // messages to the plugs
	lastNews time.Time
}

func connectPlugs(broker string, count int) (n *network, err error) {
	n = &network{plugs: newPlugs(count)}
	n.client, err = wire.Dial(broker, "plugs", 0, []string{"cmnd/#", "zigbee2mqtt/+/set", "zigbee2mqtt/+/get"}, func(client *wire.Client, m wire.Message) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.heard, n.lastNews = n.heard+1, m.At
		for _, answer := range n.plugs.receive(string(m.Topic), m.Payload) {
			client.Publish(answer.Topic, 0, answer.Payload)
		}
	})
	return n, err
}

func (n *network) say(messages ...link.Message) error {
	for _, m := range messages {
		n.client.Publish(m.Topic, 0, m.Payload)
	}
	return n.client.Flush()
}

func (n *network) greet(onlyZigbee bool) error {
	n.mu.Lock()
	said := n.plugs.greet(onlyZigbee)
	n.mu.Unlock()
	return n.say(said...)
}

func (n *network) announceStrays() error {
	var said []link.Message
	for i := range strays {
		plug := simdevice.Tasmota(fmt.Sprint("stray_", i))
		said = append(append(said, plug.Greet()...), plug.Announce()...)
	}
	return n.say(said...)
}

func (n *network) news() (count int, last time.Time) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.heard, n.lastNews
}

// restartBridge ends when there has been a message for each of its plugs.
func (n *network) restartBridge() error {
	before, _ := n.news()
	if err := n.say(link.Message{Topic: bridgeState, Payload: []byte(`{"state":"offline"}`)}); err != nil {
		return err
	}
	if err := n.greet(true); err != nil {
		return err
	}
	return await("the bridge's plugs to be sent their states", func() bool {
		now, _ := n.news()
		return now-before >= len(n.plugs)/2
	})
}
