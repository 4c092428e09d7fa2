package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	prefix   = "tapwheel/bench"
	zoneName = "Bench/Site"
	day      = 24 * time.Hour
	opening  = 7 * time.Hour
	night    = 2 * time.Hour // hours from any edge, and from midnight
)

// site is a set of devices, each with a schedule unlike any other's.
type site struct {
	Devices int
	Step    time.Duration // between one device's opening and the next's
}

func deviceID(i int) string     { return fmt.Sprintf("d%06d", i) }
func commandTopic(i int) string { return prefix + "/devices/" + deviceID(i) + "/command" }

func (s site) on(i int) time.Duration { return opening + time.Duration(i)*s.Step }
func (site) off(i int) time.Duration  { return 12*time.Hour + time.Duration(i%14400)*time.Second }

// schedule gives the keys of a device's schedule. Each revision differs from the last.
func (s site) schedule(i, revision int) string {
	evening := 17*time.Hour + time.Duration(i/14400)*time.Minute
	return fmt.Sprintf(`"device":%q,"revision":%d,"windows":[{"days":"daily","on":%q,"off":%q},{"days":"sat","on":%q,"off":%q}]`,
		deviceID(i), revision, timeOfDay(s.on(i)), timeOfDay(s.off(i)),
		timeOfDay(evening), timeOfDay(20*time.Hour+time.Duration(revision%3600)*time.Second))
}

func timeOfDay(d time.Duration) string { return time.Time{}.Add(d).Format(time.TimeOnly) }

// zoneOffset gives the offset, in seconds, of a zone whose clocks show a time of
// day at an instant. Moving the zone lets one database serve every run.
func zoneOffset(shows time.Duration, at time.Time) int {
	offset := (shows - at.Sub(at.Truncate(day)) + day + day/2) % day
	return int((offset - day/2).Round(time.Second).Seconds())
}

// writeZone writes a zone file with one fixed offset, for $ZONEINFO.
func writeZone(dir string, offset int) error {
	const name = "BEN\x00"
	data := append([]byte("TZif"), make([]byte, 32)...) // version 1; no transitions or leap seconds
	for _, n := range []int{1, len(name), offset} {
		data = binary.BigEndian.AppendUint32(data, uint32(n))
	}
	path := filepath.Join(dir, zoneName)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, append(data, "\x00\x00"+name...), 0o600)
}

// seed makes a site's database, once. It goes through requests, so that the
// database has the revisions and history of a real one.
func (b *bench) seed(sites ...site) error {
	for _, s := range sites {
		if b.seeds[s] == "" {
			if err := b.seedOne(s); err != nil {
				return fmt.Errorf("seeding %d devices: %w", s.Devices, err)
			}
		}
	}
	return nil
}

func (b *bench) seedOne(s site) error {
	const itemsInRequest = 4000
	log.Printf("seeding %d devices", s.Devices)
	r, err := b.newRig(setup{site: s, broker: roomy(defaultInflight), offset: zoneOffset(night, time.Now())})
	if err != nil {
		return err
	}
	defer r.close()
	if err := r.startGateway(); err != nil {
		return err
	}
	if r.backend, err = r.connectBackend(); err != nil {
		return err
	}
	for first := 0; first < s.Devices; first += itemsInRequest {
		var items []string
		for i := first; i < min(first+itemsInRequest, s.Devices); i++ {
			items = append(items, "{"+s.schedule(i, 1)+"}")
		}
		if err := r.backend.ask("schedule", `"items":[`+strings.Join(items, ",")+"]"); err != nil {
			return err
		}
	}
	if err := r.settle(); err != nil {
		return err
	}
	r.gateway.stop(syscall.SIGTERM)
	folder := r.dir + "-seed"
	if err := os.Rename(r.stateDir(), folder); err != nil {
		return err
	}
	b.seeds[s] = folder
	return nil
}

func databaseFiles(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "tapwheel.db*")) // fails only on a bad pattern
	return paths
}

// copyFile syncs, so that the copy is not written out in the middle of a run.
func copyFile(path, toDir string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(filepath.Join(toDir, filepath.Base(path)))
	if err != nil {
		return err
	}
	defer to.Close()
	if _, err := io.Copy(to, from); err != nil {
		return err
	}
	return to.Sync()
}
