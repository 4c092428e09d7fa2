package broker

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// The dot is a separator to the server.
const prefix = "tapwheel/site.1"

var testPassword, testHash, _ = NewPassword()

var builtInProfiles = profilesWith(nil)

func options(logins map[string]Login) Options {
	for name, login := range logins {
		login.PasswordHash = testHash
		logins[name] = login
	}
	return Options{Listen: "127.0.0.1:0", Prefix: prefix, Logins: logins, Profiles: builtInProfiles}
}

func profilesWith(own map[string]devices.Spec) []*devices.Profile {
	profiles, err := devices.LoadProfiles(prefix, own)
	if err != nil {
		panic(err)
	}
	return slices.Collect(maps.Values(profiles))
}

func start(t testing.TB, o Options) *Broker {
	t.Helper()
	b, err := Start(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func as(name string) mqtttest.Login { return mqtttest.Login{Username: name, Password: testPassword} }

func connectGateway(t *testing.T, b *Broker) *mqtttest.Client {
	o := b.Admit(link.Options{ClientID: "tapwheel-site.1:水"})
	c, _ := o.Credentials()
	return mqtttest.ConnectAs(t, o.URLs[0], mqtttest.Login{Username: c.Username, Password: c.Password, ClientID: o.ClientID})
}

func TestRoles(t *testing.T) {
	topics := []string{
		"P/request/schedule", "P/reply", "P/status", "P/events", "P/changes", "P/devices/a.1/status",
		"P/devices/a.1/command", "P/devices/a.1/state", "P/devices/a.1/online", "P/devices/b/command", "P/devices/b/state",
		"cmnd/plug/POWER", "cmnd/other/POWER", "/odd//one/",
	}
	full := func(topics string) []string { return strings.Fields(strings.ReplaceAll(topics, "P/", prefix+"/")) }
	for name, c := range map[string]struct {
		login         Login
		writes, reads string
	}{
		"back end":   {Login{Role: RoleBackEnd}, "P/request/schedule", "P/reply P/status P/events P/changes P/devices/a.1/status"},
		"one device": {Login{Device: "a.1"}, "P/devices/a.1/state P/devices/a.1/online", "P/devices/a.1/command"},
		"one plug":   {Login{Topics: []string{"+/plug/#", "/odd//one/"}}, "cmnd/plug/POWER /odd//one/", "cmnd/plug/POWER /odd//one/"},
		"any device": {
			Login{},
			"P/devices/a.1/state P/devices/a.1/online P/devices/b/state",
			"P/devices/a.1/command P/devices/b/command cmnd/plug/POWER cmnd/other/POWER",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := start(t, options(map[string]Login{"user": c.login}))
			gateway, user := connectGateway(t, b), mqtttest.ConnectAs(t, b.URL(), as("user"))
			all := full(strings.Join(topics, " "))
			writes, reads := full(c.writes), full(c.reads)
			if diff := cmp.Diff(writes, heard(user, gateway.Subscribe("#"), all, writes[0])); diff != "" {
				t.Errorf("writes (-want +got):\n%s", diff)
			}
			for _, topic := range all {
				_, granted := mqtttest.ConnectAs(t, b.URL(), as("user")).TrySubscribe(topic)
				if granted != slices.Contains(reads, topic) {
					t.Errorf("subscribing to %s: granted is %v", topic, granted)
				}
			}
			for _, wide := range []string{"#", prefix + "/#"} {
				gateway.PublishRetained(prefix+"/request/schedule", "retained")
				if in, granted := user.TrySubscribe(wide); granted {
					if diff := cmp.Diff(reads, heard(gateway, in, all, reads[0])); diff != "" {
						t.Errorf("reads through %s (-want +got):\n%s", wide, diff)
					}
					break
				}
			}
		})
	}
}

func TestServersOwnSubjectsAreClosedToDevices(t *testing.T) {
	b := start(t, options(map[string]Login{"any": {}}))
	for _, filter := range []string{"$MQTT/sess/#", "$MQTT/msgs/#", "$MQTT/sub/#", "$MQTT/#", "$JS/API/#", "$SYS/#"} {
		if _, granted := mqtttest.ConnectAs(t, b.URL(), as("any")).TrySubscribe(filter); granted {
			t.Errorf("%s was granted", filter)
		}
	}
}

// * and > are wildcards to the server, and plain characters in MQTT.
func TestStarsInATopicReachNobodyElse(t *testing.T) {
	b := start(t, options(map[string]Login{"any": {}}))
	gateway, device := connectGateway(t, b), mqtttest.ConnectAs(t, b.URL(), as("any"))
	command := prefix + "/devices/a/command"
	live := gateway.Subscribe(command)
	for _, topic := range []string{prefix + "/devices/a/*", prefix + "/*/a/command", prefix + "/>"} {
		device.PublishRetained(topic, "forged")
	}
	late := connectGateway(t, b).Subscribe(command)
	gateway.Publish(command, "real")
	for _, in := range []*mqtttest.Inbox{live, late} {
		if m := in.Next(); m.Payload != "real" {
			t.Errorf("got %+v", m)
		}
	}
}

func TestWhoIsLetIn(t *testing.T) {
	ca := mqtttest.NewAuthority(t)
	o := options(map[string]Login{"lobby": {}})
	o.Certificate = new(ca.Issue().Certificate)
	b, secure := start(t, o), &tls.Config{RootCAs: ca.Pool()}
	connectGateway(t, b)
	for range 2 { // before and after the password is remembered
		for name, login := range map[string]mqtttest.Login{
			"anonymous":      {TLS: secure},
			"unknown name":   {TLS: secure, Username: "hall", Password: testPassword},
			"wrong password": {TLS: secure, Username: "lobby", Password: "wrong"},
			"gateway's name": {TLS: secure, Username: gatewayUser, Password: testPassword},
			"without TLS":    as("lobby"),
		} {
			if _, err := mqtttest.TryConnect(t, b.URL(), login); err == nil {
				t.Errorf("%s was let in", name)
			}
		}
		mqtttest.ConnectAs(t, b.URL(), mqtttest.Login{TLS: secure, Username: "lobby", Password: testPassword})
	}
}

func TestReload(t *testing.T) {
	oldCA, newCA := mqtttest.NewAuthority(t), mqtttest.NewAuthority(t)
	o := options(map[string]Login{"kept": {}, "gone": {}, "narrowed": {}})
	o.Certificate = new(oldCA.Issue().Certificate)
	b := start(t, o)
	connect := func(name string, ca *mqtttest.Authority) (*mqtttest.Client, error) {
		return mqtttest.TryConnect(t, b.URL(), mqtttest.Login{Username: name, Password: testPassword, TLS: &tls.Config{RootCAs: ca.Pool()}})
	}
	gateway := connectGateway(t, b)
	kept, _ := connect("kept", oldCA)
	gone, _ := connect("gone", oldCA)
	narrowed, _ := connect("narrowed", oldCA)

	o = options(map[string]Login{"kept": {}, "narrowed": {Device: "a"}, "new": {}})
	if err := b.Reload(o); err == nil {
		t.Error("TLS was turned off without a restart")
	}
	o.Certificate = new(newCA.Issue().Certificate)
	if err := b.Reload(o); err != nil {
		t.Fatal(err)
	}
	eventually(t, "clients with an outdated login have gone", func() bool { return !gone.Connected() && !narrowed.Connected() })
	in := gateway.Subscribe("plug/online")
	kept.Publish("plug/online", "still here")
	in.Next()
	for name, want := range map[string]bool{"new": true, "gone": false} {
		if _, err := connect(name, newCA); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

type subscriber struct{}

func (subscriber) Receive(context.Context, link.Incoming) {}
func (subscriber) Serve(ctx context.Context, s *link.Session) error {
	return s.Subscribe(ctx, 1, prefix+"/request/#")
}

func TestLinkNoticesARefusedSubscription(t *testing.T) {
	b := start(t, options(map[string]Login{"lobby": {}}))
	ctx, end := context.WithCancelCause(t.Context())
	link.Run(ctx, link.Options{URLs: []string{b.URL()}, ClientID: "x", OnDown: end, Credentials: func() (link.Credentials, error) {
		return link.Credentials{Username: "lobby", Password: testPassword}, nil
	}}, func() link.Conversation { return subscriber{} })
	if err := context.Cause(ctx); !strings.Contains(err.Error(), "refused a subscription") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkThousandLogins is the password checking for a building that comes
// back after a power cut.
func BenchmarkThousandLogins(b *testing.B) {
	chosenHash, _ := HashPassword(testPassword)
	for _, c := range []struct {
		name, hash string
		logins     int
	}{{"generated", testHash, 1000}, {"chosen and shared", chosenHash, 1}} {
		b.Run(c.name, func(b *testing.B) {
			o := Options{Logins: map[string]Login{}}
			for i := range c.logins {
				o.Logins[fmt.Sprint(i)] = Login{PasswordHash: c.hash}
			}
			for b.Loop() {
				d := newAuthenticator(o)
				for i := range 1000 {
					if !d.verify(d.rules.Load().accounts[fmt.Sprint(i%c.logins)], testPassword) {
						b.Fatal("refused")
					}
				}
			}
		})
	}
}
