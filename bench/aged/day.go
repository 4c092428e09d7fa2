package aged

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/simtank"
	"github.com/tapwheel/tapwheel/store"
)

// A thermostat is closed for so many seconds of each cycle.
const heating, cycle = 3 * 60, 15 * 60

func (s *site) day() (rows []result.Row, err error) {
	for _, hours := range [][2]string{{"07:00", "18:00"}, {"00:00", "24:00"}} {
		uplink, written, err := s.liveDay(hours[0], hours[1])
		if err != nil {
			return rows, err
		}
		work := fmt.Sprintf("a day, on from %s to %s: ", hours[0], hours[1])
		rows = append(rows, s.atMost(work+"uplink", uplink/1e6, "MB", 4), s.atMost(work+"written to disk", written/1e6, "MB", 5))
	}
	return rows, nil
}

// virtual is the gateway's core and its store, in a time that goes as fast as they can.
type virtual struct {
	core   *gateway.Core
	db     *store.Store
	plugs  plugs
	tanks  []*simtank.Tank
	random *rand.Rand
	uplink int
}

// liveDay gives the bytes of the 24 hours that follow the gateway's first two.
func (s *site) liveDay(on, off string) (uplink, written float64, err error) {
	const lead, day = 2 * 3600, 24 * 3600
	start := (today() + 1).At(22*3600, time.UTC)
	v, err := s.newVirtual(start)
	if err != nil {
		return 0, 0, err
	}
	defer v.db.Close()
	request, refusal := protocol.Parse(api.VerbSchedule, []byte(each(s.size, func(i int) string {
		return fmt.Sprintf(`{"device":%q,"ready":true,"windows":[{"days":"daily","on":%q,"off":%q}]}`, id(i), on, off)
	})))
	if refusal != nil {
		return 0, 0, refusal
	}
	var reply api.Reply
	v.core.Submit(request, func(r api.Reply) { reply = r })
	for second := range lead + day {
		if second == lead {
			v.uplink, written = 0, bytesWritten()
		}
		elapsed := time.Duration(second) * time.Second
		v.core.SetTime(clock.Now{Wall: start.Add(elapsed), Elapsed: elapsed})
		v.heat(second)
		if err := v.work(); err != nil {
			return 0, 0, err
		}
	}
	if alerts := v.core.Site(1).Alerts; !reply.OK || len(alerts) > 0 {
		return 0, 0, fmt.Errorf("the day went wrong: %+v, %+v", reply, alerts)
	}
	if err := v.db.Close(); err != nil { // which folds in the log
		return 0, 0, err
	}
	if written = bytesWritten() - written; written == 0 {
		return 0, 0, fmt.Errorf("no write was counted; is %s on a real disk?", s.dir)
	}
	return float64(v.uplink), written, nil
}

func (s *site) newVirtual(start time.Time) (*virtual, error) {
	dir, err := os.MkdirTemp(s.dir, "day")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "config.toml")
	text := "id = \"bench\"\ntimezone = \"UTC\"\n[local]\nurl = \"mqtt://127.0.0.1\"\n[cloud]\nurl = \"mqtt://127.0.0.1\"\n" + s.config()
	if err := cmp.Or(os.CopyFS(dir, os.DirFS(s.seed)), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		return nil, err
	}
	cfg, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	v := &virtual{plugs: newPlugs(s.size), random: rand.New(rand.NewPCG(1, 1))}
	if v.db, err = store.Open(dir); err != nil {
		return nil, err
	}
	snapshot, err := v.db.Load()
	if err == nil {
		v.core, err = gateway.NewCore(gateway.Settings{
			ID: cfg.ID, Zone: cfg.Zone, Policy: cfg.Policy, Backstop: cfg.Backstop, Profiles: cfg.Profiles, Staggers: cfg.Staggers, MaxWatts: cfg.MaxWatts,
			Earliest: cfg.Earliest, HasCloud: true, ReadingsEvery: cfg.Cloud.ReadingsEvery, Log: slog.New(slog.DiscardHandler),
		}, snapshot, clock.Now{Wall: start}, clock.Machine{Synchronised: true})
	}
	if err != nil {
		return nil, errors.Join(err, v.db.Close())
	}
	for _, plug := range v.plugs {
		tank := simtank.New(simtank.Spec{Litres: 1e6, Loss: 1, Setpoint: 90}, simtank.Weather{}) // too large for its own thermostat to open
		v.tanks = append(v.tanks, tank)
		plug.Heat(tank)
	}
	v.core.DeviceLinkUp()
	v.core.RequestLinkUp()
	v.hear(v.plugs.greet(false))
	return v, nil
}

// heat runs each plug once a minute, at a second of its own. A plug reports each click of its thermostat.
func (v *virtual) heat(second int) {
	for i := (60 - second%60) % 60; i < len(v.plugs); i += 60 {
		tank, plug := v.tanks[i], v.plugs[i]
		v.hear(plug.Pass(time.Minute))
		was := tank.Watts > 0
		if tank.Watts = 0; (second+i*61)%cycle < heating {
			tank.Watts = watts * (1 + v.random.NormFloat64()/100)
		}
		if plug.On() && was != (tank.Watts > 0) {
			query := "cmnd/" + id(i) + "/Status"
			if isZigbee(i) {
				query = "zigbee2mqtt/" + id(i) + "/get"
			}
			v.hear(plug.Receive(link.Message{Topic: query}))
		}
	}
}

func (v *virtual) hear(said []link.Message) {
	for _, m := range said {
		v.core.Receive(gateway.Message{Topic: m.Topic, Payload: m.Payload})
	}
}

// work does all that is due.
func (v *virtual) work() error {
	// A message at QoS 1 has 7 bytes beside its topic and payload, and its acknowledgement 4.
	const framing = 11
	for v.core.Advance(); v.core.UntilWork() <= 0; {
		v.core.Advance()
	}
	for out, more := v.core.NextCommand(); more; out, more = v.core.NextCommand() {
		v.hear(v.plugs.receive(out.Topic, out.Payload))
	}
	if batch := v.core.BeginCommit(); batch != nil {
		err := v.db.Commit(batch)
		if v.core.EndCommit(err); err != nil {
			return err
		}
	}
	for v.core.HasPublications() {
		if p, has := v.core.NextPublication(); has {
			v.uplink += len(p.Topic) + len(p.Payload) + framing
			v.core.Delivered(p.Receipt)
		}
	}
	return nil
}

// bytesWritten is what this process has sent to a disk.
func bytesWritten() (n float64) {
	text, _ := os.ReadFile("/proc/self/io")
	_, figure, _ := strings.Cut(string(text), "\nwrite_bytes:")
	_, _ = fmt.Sscan(figure, &n) // 0 fails the run
	return n
}
