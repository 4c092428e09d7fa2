package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Update n goes to device n%streamDevices, and carries n as its revision and in its window.
const (
	streamDevices  = 64
	streamInFlight = 16
)

func streamDevice(n int) string           { return fmt.Sprint("d", n%streamDevices) }
func streamTime(n int) schedule.TimeOfDay { return schedule.TimeOfDay(n % 86400) }

func TestKillsLoseNoAnsweredUpdate(t *testing.T) {
	t.Parallel()
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("TAPWHEEL_KILLS"), "8"))
	if err != nil {
		t.Fatal("TAPWHEEL_KILLS:", err)
	}
	b := mosquittoBox(t)
	b.start()
	backEnd := connectBackEnd(t, b.brokerURL)
	random := rand.New(rand.NewPCG(1, 2))
	answered := map[string]int{} // each device's newest answered update
	sent, newest, answers := 0, 0, 0
	send := func(n int) {
		backEnd.Publish(prefix+"/request/schedule", fmt.Sprintf(
			`{"request_id":"%d","device":%q,"revision":%[1]d,"windows":[{"days":"daily","on":"%[3]v","off":"24:00"}]}`,
			n, streamDevice(n), streamTime(n)))
	}
	owed := map[int]bool{} // turned away while the machine stalled, and not yet accepted
	note := func(payload string) {
		reply := decode[api.Reply](t, payload)
		n, _ := strconv.Atoi(reply.RequestID)
		switch {
		case reply.OK:
			answered[streamDevice(n)] = max(answered[streamDevice(n)], n)
			answers++
			delete(owed, n)
		case strings.Contains(reply.Error.Error(), stalledDisk):
			owed[n] = true
			send(n)
		case n > newest: // only one that the broker has sent again may be stale
			t.Fatalf("update %d was refused: %v", n, reply.Error)
		}
		newest = max(newest, n)
	}
	for kill := range kills {
		for goal := sent + 1 + random.IntN(60); sent < goal; {
			for sent-newest >= streamInFlight || len(owed) > 0 {
				note(backEnd.replies.Next().Payload)
			}
			sent++
			send(sent)
		}
		time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond) // picks the moment; waits for nothing
		b.kill()
		// Answers that the broker already has come before this mark.
		backEnd.Publish(prefix+"/reply", "mark")
		for m := backEnd.replies.Next(); m.Payload != "mark"; m = backEnd.replies.Next() {
			note(m.Payload)
		}
		stored := storedUpdates(b)
		for device, n := range answered {
			if stored[device] < n {
				t.Fatalf("kill %d: update %d of %s was answered, but the disk has %d", kill+1, n, device, stored[device])
			}
		}
		b.start()
	}
	for newest < sent || len(owed) > 0 {
		note(backEnd.replies.Next().Payload)
	}
	t.Logf("%d kills, %d updates, %d answers, none lost", kills, sent, answers)
}

// storedUpdates gives each device's update on disk. It reads a copy, which
// leaves recovery to the gateway, and does so before the broker can resend anything.
func storedUpdates(b *box) map[string]int {
	dir := filepath.Join(b.dir, "copy")
	defer os.RemoveAll(dir)
	b.must(os.MkdirAll(dir, 0o700))
	files, err := filepath.Glob(filepath.Join(b.dir, "state", store.FileName+"*"))
	b.must(err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		b.must(err)
		b.must(os.WriteFile(filepath.Join(dir, filepath.Base(file)), content, 0o600))
	}
	db, err := store.Open(dir)
	b.must(err)
	defer db.Close()
	snapshot, err := db.Load()
	b.must(err)
	updates := map[string]int{}
	for _, row := range snapshot.Devices {
		n := int(*snapshot.Revisions[store.ScheduleOf(row.ID)].Number)
		if on := row.Schedule.Windows[0].On; on != streamTime(n) {
			b.t.Fatalf("%s has revision %d, but the window of another, on at %v", row.ID, n, on)
		}
		updates[string(row.ID)] = n
	}
	return updates
}

func (b *box) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}
