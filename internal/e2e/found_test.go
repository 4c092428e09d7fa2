package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"golang.org/x/crypto/bcrypt"

	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
	"github.com/tapwheel/tapwheel/internal/simdevice"
)

// newPlug is a simulated plug that no device has.
type newPlug struct {
	*simdevice.Device
	topic string
	moves chan bool
}

// connectPlug returns once the gateway has found it.
func (b *box) connectPlug(build func(string) *simdevice.Plug, topic string) newPlug {
	p := newPlug{topic: topic, moves: make(chan bool, 100)}
	p.Device = simdevice.NewDevice(build(topic), func(on bool) { p.moves <- on })
	var running sync.WaitGroup
	running.Go(func() { p.Run(b.t.Context(), b.brokerURL) })
	b.t.Cleanup(running.Wait)
	b.eventually(topic+" is found", func() bool {
		// Its state is what a plug soon gives of itself, if the gateway was not yet listening when it connected.
		p.Do(func(plug *simdevice.Plug) []link.Message {
			return slices.Concat(plug.Announce(), plug.Greet(), plug.Pass(time.Hour))
		})
		return strings.Contains(b.cli("found", "--json"), fmt.Sprintf("%q", topic))
	})
	// It may have been found by its first greeting, before any of that was heard.
	p.Do(func(plug *simdevice.Plug) []link.Message { return slices.Concat(plug.Announce(), plug.Pass(time.Hour)) })
	return p
}

func (b *box) eventually(what string, holds func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s", what)
		}
	}
}

// wentOnAndOff waits for the off that follows a press.
func (p newPlug) wentOnAndOff(b *box) {
	b.t.Helper()
	b.eventually(p.topic+" goes off", func() bool { return len(p.moves) >= 2 })
	if on, off := <-p.moves, !<-p.moves; !on || !off || len(p.moves) > 0 {
		b.t.Errorf("%s did not just go on and then off", p.topic)
	}
}

func TestAdoptAddsThePressedPlugAndSwitchesItOff(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.start()
		plug, other := b.connectPlug(simdevice.Tasmota, "tasmota_A1"), b.connectPlug(simdevice.Shelly1, "shellies/b")
		if status := b.cli("status"); !strings.Contains(status, "2 plugs waiting") {
			t.Errorf("status says %q", status)
		}
		b.refuses("no button was pressed", "adopt", "lobby", "--timeout", "400ms")

		adopt, printed := b.command("adopt", "lobby", "--name", "Lobby", "--circuit", "east"), &output{}
		adopt.Stdout, adopt.Stderr = printed, printed
		b.must(adopt.Start())
		b.eventually("adopt waits", func() bool { return strings.Contains(printed.String(), "press the plug's button") })
		plug.Do((*simdevice.Plug).Press)
		if err := adopt.Wait(); err != nil || !strings.Contains(printed.String(), "Lobby") {
			t.Fatalf("adopt gave %v: %s", err, printed)
		}
		plug.wentOnAndOff(b)
		b.refuses("already", "adopt", "lobby")

		var found []map[string]any
		b.must(json.Unmarshal([]byte(b.cli("found", "--json")), &found))
		if len(found) != 1 || found[0]["topic"] != other.topic || found[0]["online"] != true || len(other.moves) > 0 {
			t.Errorf("the other plug moved %d times, and found gives %v", len(other.moves), found)
		}
		b.cli("on", "lobby", "--for", "1h")
		b.eventually("it is switched", func() bool { return len(plug.moves) == 1 })
	})
}

func TestAPressThatIsNeverAdoptedIsUndone(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	plug := b.connectPlug(simdevice.ESPHome, "lobby/switch/relay")
	adopt, printed := b.command("adopt", "lobby", "--profile", "tasmota"), &output{}
	adopt.Stderr = printed
	b.must(adopt.Start())
	defer func() { _, _ = adopt.Process.Kill(), adopt.Wait() }()
	b.eventually("adopt waits", func() bool { return strings.Contains(printed.String(), "press the plug's button") })
	plug.Do((*simdevice.Plug).Press)
	plug.wentOnAndOff(b)
	if status := b.cli("status"); !strings.Contains(status, "0 devices") {
		t.Errorf("status says %q", status)
	}
}

func TestAPlugThatWasLeftOnIsRememberedAcrossACrash(t *testing.T) {
	t.Parallel()
	b := mosquittoBox(t)
	b.start()
	plug := b.connectPlug(simdevice.Shelly2, "shellyplus-a1")
	adopt, printed := b.command("adopt", "lobby", "--profile", "tasmota"), &output{}
	adopt.Stderr = printed
	b.must(adopt.Start())
	defer func() { _, _ = adopt.Process.Kill(), adopt.Wait() }()
	b.eventually("adopt waits", func() bool { return strings.Contains(printed.String(), "press the plug's button") })
	plug.Do((*simdevice.Plug).Press)
	path := filepath.Join(b.dir, "state", "unadopted.json")
	var saved []byte
	b.eventually("the press is saved", func() bool {
		saved, _ = os.ReadFile(path)
		return saved != nil
	})
	b.kill()
	b.must(os.WriteFile(path, regexp.MustCompile(`"at":"\d{4}`).ReplaceAll(saved, []byte(`"at":"2025`)), 0o600)) // its off is overdue
	b.start()
	plug.wentOnAndOff(b)
}

func TestARefusedLoginIsAnAlert(t *testing.T) {
	t.Parallel()
	for name, build := range map[string]func(*testing.T) *box{
		"embedded": func(t *testing.T) *box {
			hash, err := bcrypt.GenerateFromPassword([]byte("right"), bcrypt.MinCost)
			address := mqtttest.FreeAddr(t)
			b := newBox(t, "mqtt://"+address, fmt.Sprintf("[local]\nlisten = %q\n[logins.plugs]\nrole = \"device\"\npassword_hash = %q\n", address, hash))
			b.must(err)
			return b
		},
		"mosquitto": func(t *testing.T) *box {
			url := mqtttest.StartMosquitto(t, "log_dest topic", "password_file "+mqtttest.PasswordFile(t, map[string]string{"plugs": "right"})).URL
			return newBox(t, url, fmt.Sprintf("[local]\nurl = %q\n", url))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := build(t)
			b.start()
			login := mqtttest.Login{ClientID: "DVES_A1", Username: "plugs", Password: "wrong"}
			b.eventually("the alert is raised", func() bool {
				if _, err := mqtttest.TryConnect(t, b.brokerURL, login); err == nil || !strings.Contains(err.Error(), "not Authorized") {
					t.Fatalf("a wrong password gave %v", err)
				}
				return regexp.MustCompile(`"not authorized" \(CONNACK 5\): (DVES_A1|127.0.0.1)\n`).MatchString(b.cli("status"))
			})
			login.Password = "right"
			mqtttest.ConnectAs(t, b.brokerURL, login)
			b.eventually("the alert is cleared", func() bool { return !strings.Contains(b.cli("status"), "CONNACK") })
		})
	}
}

func TestConsoleAdoptsTenMixedPlugsByTheirButtons(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "zh-CN", "status of 4")
	broker, address := mqtttest.StartMosquitto(t).URL, mqtttest.FreeAddr(t)
	b := newBox(t, broker, fmt.Sprintf("[local]\nurl = %q\n[http]\nlisten = %q\n", broker, address))
	b.start()
	neighbour := b.connectPlug(simdevice.Tasmota, "neighbour")
	plugs := []newPlug{
		b.connectPlug(simdevice.Tasmota, "tasmota_A1"), b.connectPlug(simdevice.Shelly1, "shellies/shellyplug-s-B1"),
		b.connectPlug(simdevice.Shelly2, "shellyplus1pm-a4cf12a1b2c3"), b.connectPlug(simdevice.Zigbee2MQTT, "zigbee2mqtt/Staff room"),
		b.connectPlug(simdevice.ESPHome, "plug-e1/switch/relay"), b.connectPlug(simdevice.OpenBeken, "obk8C112233/1"),
		b.connectPlug(simdevice.Tasmota, "tasmota_A2"), b.connectPlug(simdevice.Shelly1, "shellies/shellyplug-s-B2"),
		b.connectPlug(simdevice.Shelly2, "floor/shellyplus1pm-2"), b.connectPlug(simdevice.ESPHome, "plug-e2/switch/relay"),
	}
	page.do(chromedp.Navigate("http://" + address + "/signin"))
	page.keys("#token", strings.TrimSpace(b.cli("token"))+"\r")
	page.sees("#find-plugs", "11 个插座待添加")
	page.look("found-0")
	page.press("#find-plugs")
	page.sees(".found", "请按一下插座上的按钮", "SONOFF S26R2ZB", "Plus1PM")

	neighbour.Do((*simdevice.Plug).Press)
	page.sees("dialog", "neighbour")
	page.press("dialog [name=cancel]")
	page.sees(".plug", "仍未关闭")
	page.look("found-1")
	page.press("[name=foreign]")

	for i, plug := range plugs {
		page.until(`!document.querySelector("dialog")`)
		plug.Do((*simdevice.Plug).Press)
		page.sees("dialog", plug.topic)
		if i == 0 {
			page.keys("dialog [name=group]", "halls")
			page.keys("dialog [name=circuit]", "east")
			page.look("found-2")
		}
		page.keys("dialog [name=name]", fmt.Sprintf("Room %d\r", i))
		page.sees(".found", fmt.Sprintf("已添加 %d 个", i+1))
		plug.wentOnAndOff(b)
	}
	page.look("found-3")
	sheet := b.cli("export")
	for i, plug := range plugs {
		row := fmt.Sprintf("room-%d,Room %[1]d,halls,east,", i)
		if _, rest, _ := strings.Cut(sheet, row); !strings.Contains(strings.Split(rest, "\n")[0], plug.topic) {
			t.Errorf("no row starts %q and has %s:\n%s", row, plug.topic, sheet)
		}
	}
	if len(neighbour.moves) != 1 {
		t.Errorf("the neighbour's plug moved %d times for one press", len(neighbour.moves))
	}
	page.visit("")
	page.sees("#find-plugs", "1 个插座待添加")
	page.look("found-4")
}
