package aged

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const (
	prefix    = "tapwheel/bench"
	watts     = 1500
	onCircuit = 10
	inGroup   = 30
	year      = 365
	// largeGroup has the first tenth of the devices.
	largeGroup = "campus"
)

// site is plugs that meter, half of them Tasmota and half Zigbee. A tenth have hours of their own.
type site struct {
	size, runs int
	dir        string
	seed       string // the folder of its database
	newBox     func(seed string) (Box, error)
}

func id(i int) string     { return fmt.Sprintf("d%06d", i) }
func isZigbee(i int) bool { return i%2 == 1 }

func address(i int) (profile, topic string) {
	if isZigbee(i) {
		return "zigbee2mqtt", "zigbee2mqtt/" + id(i)
	}
	return "tasmota", id(i)
}

// someone is a Tasmota plug in a usual group.
func (s *site) someone() string { return id(s.size / 20 * 10) }

func circuit(i int) string { return fmt.Sprint("circuit-", i/onCircuit) }

func (s *site) group(i int) string {
	if i < s.size/10 {
		return largeGroup
	}
	return fmt.Sprint("floor-", i/inGroup)
}

// config gives each circuit room for all its heaters, so that the site comes to rest.
func (s *site) config() string {
	var text strings.Builder
	for i := 0; i < s.size; i += onCircuit {
		fmt.Fprintf(&text, "[circuits.%s]\nstagger = \"10ms\"\nmax_watts = %d\n", circuit(i), (onCircuit+1)*watts)
	}
	return text.String()
}

// sheet has the first so many devices. Each edition renames them all.
func (s *site) sheet(count, edition int) string {
	var groups, rows strings.Builder
	for i := range count {
		if i == 0 || s.group(i) != s.group(i-1) {
			fmt.Fprintf(&groups, ",,%s,,,,,daily,07:00,18:00,\"school,national\",yes\n", s.group(i))
		}
		profile, topic := address(i)
		hours := ",,"
		if i%10 == 9 {
			hours = fmt.Sprintf("daily,06:%02d,20:00", i/10%60)
		}
		fmt.Fprintf(&rows, "%s,Room %d (%d),%s,%s,%s,%s,%d,%s,,\n", id(i), i, edition, s.group(i), circuit(i), profile, topic, watts, hours)
	}
	return "device,name,group,circuit,profile,topic,watts,days,on,off,calendars,ready\n" + groups.String() + rows.String()
}

// calendar has three days off in every fortnight, from a year ago to a year ahead, but none near today.
func calendar(name string, edition int) string {
	var days []string
	for first := today() - 26*14 + 5; first < today()+year; first += 14 {
		days = append(days, fmt.Sprintf(`{"from":"%s","to":"%s","as":"off","label":"Holiday %d"}`, first, first+2, edition))
	}
	return fmt.Sprintf(`{"name":%q,"days":[%s]}`, name, strings.Join(days, ","))
}

func today() schedule.Date { return schedule.DateOf(time.Now(), time.UTC) }

// each gives a request with an item for each number below count.
func each(count int, item func(i int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return `{"items":[` + strings.Join(items, ",") + "]}"
}

// build enters the site by requests, and then writes its past straight to the store.
func (s *site) build() error {
	if s.size < 100 {
		return errors.New("it needs 100 devices or more")
	}
	log.Printf("aged: building a site of %d", s.size)
	r, err := s.start(false)
	if err != nil {
		return err
	}
	defer r.close()
	err = cmp.Or(r.post("/api/v1/calendar", calendar("school", 0)), r.post("/api/v1/calendar", calendar("national", 0)),
		r.write("site.csv", s.sheet(s.size, 0)), r.command("import", "site.csv"))
	if err != nil {
		return err
	}
	if err := r.Settle(s.size); err != nil {
		return err
	}
	r.Stop()
	s.seed = filepath.Join(s.dir, fmt.Sprint("aged-", s.size))
	if err := os.Rename(filepath.Join(r.Dir(), "state"), s.seed); err != nil {
		return err
	}
	db, err := store.Open(s.seed)
	if err != nil {
		return err
	}
	return errors.Join(s.age(db), db.Close())
}

// age adds a year of history and usage, or as many of its last days as the store keeps.
func (s *site) age(db *store.Store) error {
	const entriesADay = 4
	for date := today() - schedule.Date(min(year, store.MaxUsageRows/s.size)); date < today(); date++ {
		var day store.Batch
		for i := range s.size {
			day.Usage = append(day.Usage, store.Usage{
				Date: date, Device: devices.ID(id(i)), Group: devices.GroupName(s.group(i)),
				On: 11 * time.Hour, Off: 13 * time.Hour, Metered: devices.Amount{Value: 3 + float64(i%97)/100, Known: true},
			})
		}
		for n := 0; n < entriesADay*s.size && int(today()-date-1)*entriesADay*s.size < store.MaxHistory; n++ {
			opens := n < 2*s.size
			entry := store.Entry{At: date.At(18*3600, time.UTC), Kind: api.EntryConfirmed, Device: devices.ID(id(n / 2 % s.size)), State: devices.StateOf(opens)}
			if opens {
				entry.At = date.At(7*3600, time.UTC)
			}
			if n%2 == 0 {
				entry.Kind, entry.Reason = api.EntryCommand, devices.ReasonSchedule
			}
			day.History = append(day.History, entry)
		}
		if err := db.Commit(&day); err != nil {
			return err
		}
	}
	return nil
}
