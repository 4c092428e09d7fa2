package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

func onPlug(id devices.ID, topic string, memory Memory) *DeviceRow {
	return &DeviceRow{Device: Device{ID: id, Details: devices.Details{Address: devices.Address{Profile: "tasmota", Topic: topic}}}, Memory: memory}
}

func withLock(row *DeviceRow, lock *Lock) *DeviceRow { row.Lock = lock; return row }

func inGroup(row *DeviceRow, group devices.GroupName) *DeviceRow { row.Group = group; return row }

func overridden(all ...Override) Memory { return Memory{Overrides: OverridesOf(all)} }

func folderWith(t *testing.T, b Batch, rows ...*DeviceRow) string {
	b.Devices = map[devices.ID]*DeviceRow{}
	b.Groups = map[devices.GroupName]*schedule.Schedule{"hall": sampleRow("").Schedule}
	for _, row := range rows {
		b.Devices[row.ID] = row
	}
	s := open(t, t.TempDir())
	check(t, errors.Join(s.Commit(&b), s.Close()))
	return filepath.Dir(s.path)
}

func restoreOver(t *testing.T, replaced, backup string) (Restored, *Snapshot) {
	restored, err := Restore(replaced, backUp(t, backup), restoreTime)
	check(t, err)
	return restored, load(t, open(t, replaced))
}

func TestRestoreCarriesOverWhatBelongsToEachPlug(t *testing.T) {
	type rows = []*DeviceRow
	type ids = []devices.ID
	hours := func(state devices.State, from, until time.Duration) Override {
		return Override{State: state, From: restoreTime.Add(from * time.Hour), Until: restoreTime.Add(until * time.Hour), Started: from <= 0}
	}
	var (
		none               Memory
		onSite, remote     = &Lock{Note: "on site"}, &Lock{Source: SourceMQTT}
		faulted, owed      = Memory{Fault: &Fault{}}, Memory{Owed: true}
		heldOff, heldOn    = Memory{Hold: &Hold{State: devices.Off}}, Memory{Hold: &Hold{State: devices.On}}
		off, on, bookedOn  = hours(devices.Off, -1, 72), hours(devices.On, -2, 5), hours(devices.On, 8, 9)
		long, longAndOther = devices.ID(strings.Repeat("水", 64)), devices.ID(strings.Repeat("水", 62) + "-2")
	)
	for name, c := range map[string]struct {
		backup, replaced, want rows
		carried                Carried
		released               []string
	}{
		"a plug that has since lost its device is not known to be on": {
			backup: rows{onPlug("a", "p", Memory{OnAt: 7})},
			want:   rows{onPlug("a", "p", none)},
		},
		"topics were swapped": {
			backup:   rows{onPlug("a", "p", none), onPlug("b", "q", none)},
			replaced: rows{withLock(onPlug("a", "q", none), onSite), onPlug("b", "p", faulted)},
			want:     rows{onPlug("a", "p", faulted), withLock(onPlug("b", "q", none), onSite)},
			carried:  Carried{Locks: ids{"b"}, Faults: ids{"a"}},
		},
		"plugs that the backup does not know": {
			backup: rows{onPlug(long, "p", none)},
			replaced: rows{
				withLock(onPlug(long, "q", none), onSite), inGroup(onPlug("f", "r", faulted), "hall"),
				onPlug("h", "s", heldOff), onPlug("idle", "t", none), onPlug("o", "u", overridden(off)),
			},
			want: rows{
				onPlug("f", "r", Memory{Fault: faulted.Fault, Owed: true}), onPlug("h", "s", heldOff), onPlug("o", "u", overridden(off)),
				withLock(onPlug(longAndOther, "q", none), onSite), onPlug(long, "p", none),
			},
			carried: Carried{Locks: ids{longAndOther}, Faults: ids{"f"}, Holds: ids{"h"}, Offs: ids{"o"}, Added: ids{"f", "h", "o", longAndOther}, Owed: ids{"f"}},
		},
		"what the backup keeps off stays off, and guarded": {
			backup:   rows{withLock(onPlug("a", "p", faulted), onSite), withLock(onPlug("b", "q", heldOff), onSite)},
			replaced: rows{onPlug("a", "p", none), withLock(onPlug("b", "q", none), remote)},
			want:     rows{withLock(onPlug("a", "p", faulted), onSite), withLock(onPlug("b", "q", heldOff), &Lock{})},
			carried:  Carried{Locks: ids{"b"}},
		},
		"a back end's lock and off become guarded": {
			backup:   rows{onPlug("a", "p", none)},
			replaced: rows{withLock(onPlug("a", "p", overridden(Override{State: off.State, From: off.From, Until: off.Until, Started: true, Source: SourceMQTT})), remote)},
			want:     rows{withLock(onPlug("a", "p", overridden(off)), &Lock{})},
			carried:  Carried{Locks: ids{"a"}, Offs: ids{"a"}},
		},
		"an on that has been ended does not return": {
			backup:   rows{onPlug("a", "p", heldOn), onPlug("b", "q", overridden(on, bookedOn))},
			replaced: rows{onPlug("a", "p", none), onPlug("b", "q", overridden(off))},
			want:     rows{onPlug("a", "p", none), onPlug("b", "q", overridden(off))},
			carried:  Carried{Offs: ids{"b"}},
		},
		"overrides that both have keep their order": {
			backup:   rows{onPlug("a", "p", overridden(off, bookedOn))},
			replaced: rows{onPlug("a", "p", overridden(off, bookedOn))},
			want:     rows{onPlug("a", "p", Memory{Overrides: overridden(off, bookedOn).Overrides, Owed: true})},
			carried:  Carried{Offs: ids{"a"}, Owed: ids{"a"}},
		},
		"whatever may be on is owed an off": {
			backup: rows{onPlug("a", "p", Memory{ReleaseSince: restoreTime.AddDate(-1, 0, 0)})},
			replaced: rows{
				inGroup(onPlug("a", "p", none), "hall"), inGroup(onPlug("b", "q", none), "hall"),
				onPlug("c", "r", heldOn), onPlug("d", "s", overridden(on)), onPlug("e", "t", owed),
			},
			want:     rows{onPlug("a", "p", owed)},
			carried:  Carried{Owed: ids{"a", "b", "c", "d", "e"}},
			released: []string{"q", "r", "s", "t"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			restored, got := restoreOver(t, folderWith(t, Batch{}, c.replaced...), folderWith(t, Batch{}, c.backup...))
			var released []string
			for _, release := range got.Releases {
				released = append(released, release.Topic)
			}
			diff := cmp.Diff(c.want, got.Devices, cmpopts.IgnoreFields(Device{}, "Changed")) + cmp.Diff(c.carried, restored.Carried) +
				cmp.Diff(c.released, released, cmpopts.SortSlices(strings.Compare))
			if diff != "" || restored.Unread != nil || restored.Devices != len(c.want) {
				t.Errorf("%+v\n%s", restored, diff)
			}
		})
	}
}

func TestRestoreCarriesOverTheOffsThatDeletedDevicesLeft(t *testing.T) {
	heldOff := &Vacated{Hold: &Hold{State: devices.Off}}
	known, unknown := onPlug("a", "p", Memory{}), onPlug("b", "q", Memory{})
	replaced := folderWith(t, Batch{Vacated: map[string]*Vacated{known.Unreachable(): heldOff, unknown.Unreachable(): heldOff}})
	restored, got := restoreOver(t, replaced, folderWith(t, Batch{}, known))
	if !got.Devices[0].Hold.Is(devices.Off) || len(restored.Carried.Holds) != 1 {
		t.Errorf("the device that came back has %+v, after %+v", got.Devices[0].Hold, restored.Carried)
	}
	if diff := cmp.Diff(map[string]*Vacated{unknown.Unreachable(): heldOff}, got.Vacated); diff != "" {
		t.Error(diff)
	}
}

func TestRestorePrefersADevicesHoldToOneLeftAtItsPlug(t *testing.T) {
	fresh := onPlug("a", "p", Memory{Hold: &Hold{State: devices.Off, Since: restoreTime}})
	replaced := folderWith(t, Batch{Vacated: map[string]*Vacated{fresh.Unreachable(): {Hold: &Hold{State: devices.Off}}}}, fresh)
	_, got := restoreOver(t, replaced, folderWith(t, Batch{}, onPlug("a", "p", Memory{})))
	if diff := cmp.Diff(fresh.Hold, got.Devices[0].Hold); diff != "" {
		t.Error(diff)
	}
}

func TestRestoreLocksADeviceWhoseRecordWasDamaged(t *testing.T) {
	replaced := folderWith(t, Batch{}, withLock(onPlug("a", "p", Memory{}), &Lock{Note: "descaling"}), onPlug("b", "q", Memory{OnAt: 7}))
	replacingAll("descaling", "descalinG")(t, replaced)
	restored, got := restoreOver(t, replaced, folderWith(t, Batch{}, onPlug("a", "p", Memory{}), onPlug("b", "q", Memory{})))
	if a, b := got.Devices[0], got.Devices[1]; a.Lock == nil || b.Lock != nil || b.OnAt != 7 || !strings.HasSuffix(fmt.Sprint(restored.Unread), ": a") {
		t.Errorf("got %+v and %+v, after %v", a, b, restored.Unread)
	}
}

func TestRestoreKnowsPlugsByTheTopicsThatGotTheOns(t *testing.T) {
	profile := func(topic string) *Profile { return &Profile{Spec: devices.Spec{CommandTopic: topic}} }
	locked := withLock(onPlug("b", "p", Memory{}), &Lock{})
	locked.Profile, locked.Changed = "own", restoreTime.UnixNano()+5
	orphan := &Release{Device: "c", Address: devices.Address{Profile: "tasmota#1", Topic: "p"}}
	replaced := folderWith(t, Batch{
		Profiles: map[devices.ProfileName]*Profile{"tasmota": profile("new/{topic}"), "own": profile("new/{topic}"), "tasmota#1": profile("between/{topic}")},
		Releases: map[string]*Release{"between/p": orphan},
	}, locked)
	backup := folderWith(t, Batch{Profiles: map[devices.ProfileName]*Profile{"tasmota": profile("old/{topic}"), "gone": profile("gone/{topic}")}}, onPlug("a", "p", Memory{}))

	_, got := restoreOver(t, replaced, backup)
	if a := got.Devices[0]; len(got.Devices) != 1 || a.Lock == nil || a.Changed <= locked.Changed {
		t.Errorf("got %d devices, the first %+v", len(got.Devices), a)
	}
	plug := func(name devices.ProfileName) string { return got.Profiles[name].Plug(devices.Address{Topic: "p"}) }
	if len(got.Profiles) != 5 || plug("tasmota") != "old/p" || plug("tasmota#new/+") != "new/p" || !cmp.Equal(got.Releases["between/p"], orphan) {
		t.Errorf("got the profiles %v and the releases %v", got.Profiles, got.Releases)
	}
}

func TestRestoreRemembersThePlugsThatHoldTimers(t *testing.T) {
	replaced := folderWith(t, Batch{}, onPlug("a", "p", Memory{Timed: true}), onPlug("b", "q", Memory{Timed: true}))
	_, got := restoreOver(t, replaced, folderWith(t, Batch{}, onPlug("a", "p", Memory{})))
	if release := got.Releases["#tasmota/q"]; !got.Devices[0].Timed || release == nil || !release.Timed || !release.Off {
		t.Errorf("got %+v, and the releases %+v", got.Devices[0], got.Releases)
	}
}

func TestRestoreOverDamageCarriesWhatCanBeRead(t *testing.T) {
	dir := busyFolder(t)
	spoilPageWith(t, dir, "d000040")
	restored, got := restoreOver(t, dir, folderWith(t, Batch{}))
	if !errors.Is(restored.Unread, ErrDamaged) || len(got.Devices) != 1 || got.Devices[0].Lock == nil || len(got.Releases) < busyDevices/2 {
		t.Errorf("got %v, with %d devices and %d releases", restored.Unread, len(got.Devices), len(got.Releases))
	}

	dir = t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, FileName), []byte("junk"), 0o600))
	if restored, _ := restoreOver(t, dir, stoppedFolder(t)); !errors.Is(restored.Unread, ErrDamaged) || restored.Devices != 500 {
		t.Errorf("over junk: got %+v", restored)
	}
}

func TestBackupWithDamagedHistoryRestores(t *testing.T) {
	source := busyFolder(t)
	spoilRoot(t, source, "history")
	restored, err := Restore(t.TempDir(), filepath.Join(source, FileName), restoreTime)
	if err != nil || restored.Devices != busyDevices || !errors.Is(restored.Damage, ErrDamaged) {
		t.Errorf("got %+v and %v", restored, err)
	}
}

func TestRestoreClearsTheStatusesOfDevicesThatItDrops(t *testing.T) {
	waiting := Batch{Outbox: SequenceChange[OutboxItem]{Add: Rows[OutboxItem]{Items: []OutboxItem{{Deleted: "deleted"}, {Deleted: "back"}, {Event: []byte("{}")}}}}}
	replaced := folderWith(t, waiting, onPlug("added", "p", Memory{}), withLock(onPlug("locked", "q", Memory{}), &Lock{}))
	_, got := restoreOver(t, replaced, folderWith(t, Batch{}, onPlug("back", "r", Memory{})))
	if diff := cmp.Diff([]OutboxItem{{Deleted: "deleted"}, {Deleted: "added"}}, got.Outbox.Items); diff != "" {
		t.Error(diff)
	}
}
