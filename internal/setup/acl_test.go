package setup

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// Its reports are on a bare topic, so those of a deep plug look like the commands of a shallow one.
const acme = `
[profiles.acme]
command_topic = "acme/{topic}/do"
on = "1"
off = "0"
[profiles.acme.reads.state]
topics = ["acme/{topic}"]
on = ["1"]
off = ["0"]
`

// liveSite is a real Mosquitto on the files that setup wrote.
type liveSite struct {
	*testing.T
	plan *Plan
	url  string
}

func startSite(t *testing.T) liveSite {
	s := newSite(t)
	address := mqtttest.FreeAddr(t)
	s.choices.Listen = netip.MustParseAddrPort(address)
	s.put("config.toml", acme)
	p := s.run()
	return liveSite{t, p, mqtttest.StartMosquittoFrom(t, address, s.files()["mosquitto/mosquitto.conf"]).URL}
}

func (s liveSite) connect(name string) *mqtttest.Client {
	password := s.plan.record.Logins[name].Password
	if name == gatewayLogin {
		password = s.plan.record.Password
	}
	return mqtttest.ConnectAs(s, s.url, mqtttest.Login{Username: name, Password: password})
}

// passes judges by what arrives, because Mosquitto acknowledges what it denies.
// The first of the allowed topics also marks the end.
func (s liveSite) passes(from, to string, allowed []string, denied ...string) {
	s.Helper()
	sender, in := s.connect(from), s.connect(to).Subscribe("#")
	for _, topic := range slices.Concat(allowed, denied) {
		sender.Send(topic, "sent")
	}
	sender.Publish(allowed[0], "end")
	var got []string
	for m := in.Next(); m.Payload != "end"; m = in.Next() {
		got = append(got, m.Topic)
	}
	if diff := cmp.Diff(allowed, got); diff != "" {
		s.Errorf("from %s to %s (-want +got):\n%s", from, to, diff)
	}
}

var (
	reports = strings.Fields(`
		stat/a/POWER stat/floor/a/RESULT tele/a/LWT tele/a/SENSOR shellies/a/relay/0 shellies/a/relay/0/power shellies/a/online
		tasmota/discovery/A1/config shellies/announce shellies/a/announce a/announce esphome/discover/a
		a/status/switch:0 school/floor/a/events/rpc a/switch/relay/state a/status a/sensor/power/state
		acme/a tapwheel/site/devices/a/state tapwheel/old/devices/a/online`)
	commands = strings.Fields(`
		cmnd/a/POWER cmnd/floor/a/POWER cmnd/tasmotas/POWER cmnd/a/Backlog shellies/a/relay/0/command shellies/a/command shellies/command
		a/command/switch:0 a/switch/relay/command acme/a/do tapwheel/site/devices/a/command tapwheel/old/devices/a/command`)
	requests = strings.Fields(`tapwheel/site/request/override tapwheel/site/request/state`)
	answers  = strings.Fields(`tapwheel/site/status tapwheel/site/reply tapwheel/site/events tapwheel/site/changes tapwheel/site/devices/a/status`)
	zigbee   = strings.Fields(`zigbee2mqtt/a zigbee2mqtt/a/set zigbee2mqtt/a/set/state zigbee2mqtt/bridge/state zigbee2mqtt/bridge/request/restart`)
	birth    = []string{"homeassistant/status"}
)

func TestPlugsCannotPublishAnyCommand(t *testing.T) {
	s := startSite(t)
	denied := slices.Concat(commands, requests, answers, zigbee, birth, []string{"a/rpc", "door/open"})
	// Plugs named so that their commands look most like reports, and the orders that firmware takes beside its commands.
	names := strings.Fields("a stat tele tasmota esphome discover discovery relay status sensor acme")
	for _, p := range s.plan.Config.Profiles {
		for _, topic := range append(topicsOf(names, 2), topicsOf(names[:3], 5)...) {
			if p.UsesID() && strings.Contains(topic, "/") {
				continue
			}
			command := p.CommandTopic(topic)
			denied = append(denied, command, command+"/state", command+"/online")
		}
	}
	s.passes(plugsLogin, gatewayLogin, reports, denied...)
}

func TestAPlugsWillCannotBeACommand(t *testing.T) {
	s := startSite(t)
	gateway := s.connect(gatewayLogin)
	in := gateway.Subscribe("#")
	for _, will := range []string{commands[0], "cmnd/a/relay/0", "tele/a/LWT"} {
		conn, err := net.Dial("tcp", s.plan.choices.Listen.String())
		if err != nil {
			t.Fatal(err)
		}
		hello := packets.NewControlPacket(packets.Connect).(*packets.ConnectPacket)
		hello.ProtocolName, hello.ProtocolVersion, hello.CleanSession, hello.Keepalive = "MQTT", 4, true, 600
		hello.UsernameFlag, hello.Username, hello.PasswordFlag, hello.Password = true, plugsLogin, true, []byte(s.plan.record.Logins[plugsLogin].Password)
		hello.WillFlag, hello.WillTopic, hello.WillMessage = true, will, []byte("ON")
		// Half closed, it has gone, and the broker's own close says that the will has been dealt with.
		if err := errors.Join(hello.Write(conn), readAck(conn), conn.(*net.TCPConn).CloseWrite()); err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, conn)
		conn.Close()
	}
	if m := in.Next(); m.Topic != "tele/a/LWT" {
		t.Errorf("a will arrived on %s", m.Topic)
	}
}

func readAck(conn net.Conn) error {
	_, err := packets.ReadPacket(conn)
	return err
}

func TestPlugsOfEveryProfileCanReportAndBeSetUp(t *testing.T) {
	s := startSite(t)
	for _, p := range s.plan.Config.Profiles {
		example := p.Spec.TopicExample
		if example == "" || p.Spec.Zigbee2MQTT {
			continue
		}
		sets, asks := p.UpkeepTopics(example)
		var own []string
		for _, filter := range p.ShapeOf(example).Filters() {
			own = append(own, strings.ReplaceAll(filter, "+", "a"))
		}
		s.passes(plugsLogin, gatewayLogin, own, sets...)
		s.passes(gatewayLogin, plugsLogin, slices.Concat([]string{p.CommandTopic(example)}, sets, asks))
	}
}

func TestEachLoginKeepsToItsRole(t *testing.T) {
	s := startSite(t)
	s.passes(gatewayLogin, plugsLogin, commands, slices.Concat(reports, requests, answers, zigbee, birth)...)
	s.passes(zigbeeLogin, gatewayLogin, zigbee, slices.Concat(reports, commands, requests, answers, birth)...)
	s.passes(gatewayLogin, zigbeeLogin, zigbee, slices.Concat(reports, commands, requests, answers, birth)...)
	s.passes(backEndLogin, gatewayLogin, slices.Concat(requests, birth), slices.Concat(reports, commands, answers, zigbee)...)
	s.passes(gatewayLogin, backEndLogin, slices.Concat(answers, birth), slices.Concat(reports, commands, requests, zigbee)...)
}

func TestHomeAssistantHasOnlyWhatItsControlsUse(t *testing.T) {
	s := startSite(t)
	others := strings.Fields(`tapwheel/site/request/lock tapwheel/site/request/schedule tapwheel/site/request/delete tapwheel/site/request/history
		tapwheel/site/reply tapwheel/site/events tapwheel/site/changes`)
	s.passes(homeAssistantLogin, gatewayLogin, slices.Concat(requests[:1], birth), slices.Concat(others, reports, commands, answers, zigbee)...)
	shown := []string{"tapwheel/site/status", "tapwheel/site/devices/a/status", "homeassistant/device/tapwheel_a/config"}
	s.passes(gatewayLogin, homeAssistantLogin, slices.Concat(shown, birth), slices.Concat(others, reports, commands, requests, zigbee)...)
}

func TestPlugsShareALoginAndTheGatewayHearsOfARefusal(t *testing.T) {
	s := startSite(t)
	first, log := s.connect(plugsLogin), s.connect(gatewayLogin).Subscribe("$SYS/broker/log/N")
	s.connect(plugsLogin)
	first.Publish(reports[0], "still here")
	for _, login := range []mqtttest.Login{{}, {Username: plugsLogin, Password: "wrong"}} {
		if _, err := mqtttest.TryConnect(t, s.url, login); err == nil {
			t.Fatalf("%+v was let in", login)
		}
		log.Until(func(m mqtttest.Received) bool { return strings.Contains(m.Payload, "not authorised") })
	}
}
