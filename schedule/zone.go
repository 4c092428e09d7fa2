package schedule

import (
	"fmt"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // for boxes without zone files

	"github.com/tapwheel/tapwheel/words"
)

var (
	zones sync.Map // name → *time.Location

	// zoneName keeps out what only some systems' zone folders answer to, such as
	// "localtime" or "Asia//Shanghai". That also bounds the cache.
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}$`)
)

// LoadZone gives the zone with an IANA name such as "Asia/Shanghai". It refuses
// "" and "Local", whose meaning would depend on the machine. Zones are cached,
// and it is safe for concurrent use.
func LoadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name != "Local" && zoneName.MatchString(name) {
		if loaded, err := time.LoadLocation(name); err == nil {
			zone, _ := zones.LoadOrStore(name, loaded)
			return zone.(*time.Location), nil
		}
	}
	return nil, words.Say("zone.unknown", fmt.Sprintf("%.64s", name))
}
