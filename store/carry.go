package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// Carried is what a restore took over from the state that it replaced. It
// names devices as the restored state does.
type Carried struct {
	Locks  []devices.ID `json:"locks,omitempty"`
	Faults []devices.ID `json:"faults,omitempty"`
	Holds  []devices.ID `json:"holds,omitempty"`
	// Offs have an off override, in force or booked.
	Offs []devices.ID `json:"offs,omitempty"`
	// Added are plugs that the backup does not know, kept as devices for one of those.
	Added []devices.ID `json:"added,omitempty"`
	// Owed may be on, and have no schedule in the backup, so they will be sent off.
	Owed []devices.ID `json:"owed,omitempty"`
}

// carrier works out what a backup must take over from the state that it replaces.
// That belongs to plugs, whichever devices the two states give them to.
// It holds the rows of one plug at a time.
type carrier struct {
	backup   *Snapshot // an outline, as is the replaced state's
	replaced *inspected
	// groupsUnsure says that the replaced state may have had more group schedules.
	groupsUnsure bool
	// unread has its devices whose records were damaged.
	unread []devices.ID
	now    time.Time

	w        *writer
	profiles map[devices.ProfileName]*Profile    // by which the two states' plugs are matched
	retired  map[devices.ProfileName]*Retirement // of the replaced state's profiles
	twins    devices.Aliases
	batch    Batch
	carried  Carried
}

// carry writes to the backup.
func (c *carrier) carry(w *writer) error {
	replaced := c.replaced.snapshot
	c.w = w
	c.profiles = maps.Clone(c.backup.Profiles)
	maps.Copy(c.profiles, replaced.Profiles)
	c.twins = twinsOf(c.profiles)
	profiles := c.keepProfiles()
	c.batch = Batch{Devices: map[devices.ID]*DeviceRow{}, Releases: map[string]*Release{}}
	w.exec("CREATE TABLE plugs (plug TEXT, id TEXT, PRIMARY KEY (plug, id)) WITHOUT ROWID")
	var wereOn []devices.ID
	err := eachRecord(w.tx, "devices", func(id devices.ID, row *DeviceRow) {
		c.index(id, row.Address)
		if row.OnAt != 0 {
			wereOn = append(wereOn, id)
		}
	})
	c.amend(wereOn, func(row *DeviceRow) { row.OnAt = 0 }) // only the replaced state knows what is on now
	for _, topic := range slices.Sorted(maps.Keys(replaced.Vacated)) {
		vacated := replaced.Vacated[topic]
		vacated.Overrides = mergeOverrides(nil, vacated.Overrides.All())
		left := &DeviceRow{Memory: vacated.Memory()}
		heirs := c.heirs(topic)
		if heirs == nil {
			heirs = c.heirs(c.twins.Usual(topic))
		}
		for _, row := range heirs {
			c.merge(row, left)
			delete(replaced.Vacated, topic)
		}
		c.saveRows()
	}
	// Brokers may hold retained messages for these ids.
	var former []devices.ID
	for _, item := range replaced.Outbox.Items {
		former = append(former, item.Deleted)
	}
	err = errors.Join(err, eachRecord(c.replaced, "devices", func(id devices.ID, old *DeviceRow) {
		if old.ID = id; !c.taken(id) {
			former = append(former, id)
		}
		c.carryDevice(old)
		c.saveRows()
	}))
	// Nobody can say that these had no lock.
	c.amend(c.unread, func(row *DeviceRow) { c.merge(row, &DeviceRow{Device: Device{Lock: &Lock{Since: c.now}}}) })
	for _, topic := range slices.Sorted(maps.Keys(replaced.Releases)) {
		release := replaced.Releases[topic]
		if !release.Off {
			c.owe(topic, release)
		}
		if release.Timed {
			c.keepTimed(c.plug(release.Address), release.Device, release.Address)
		}
		c.saveRows()
	}
	putRecords(w, "vacated", "command_topic", replaced.Vacated)
	putRecords(w, "releases", "command_topic", c.batch.Releases)
	putRecords(w, "profiles", "name", profiles)
	for seq, id := range slices.DeleteFunc(former, func(id devices.ID) bool { return id == "" || c.taken(id) }) {
		w.exec("INSERT INTO outbox VALUES (?, ?)", seq, w.json(OutboxItem{Deleted: id}))
	}
	for _, id := range c.carried.Added {
		w.exec("UPDATE revisions SET deleted = 0, modified = 1 WHERE kind = ? AND name = ?", kindNames[KindDevice], string(id))
	}
	w.exec("DROP TABLE plugs")
	return err
}

// keepProfiles gives the profiles to store. Each state's ons went by its own, so where two differ the
// backup's stays, for the next start to retire, and the replaced state's is retired now.
func (c *carrier) keepProfiles() map[devices.ProfileName]*Profile {
	kept := map[devices.ProfileName]*Profile{}
	c.retired = map[devices.ProfileName]*Retirement{}
	for name, newer := range c.replaced.snapshot.Profiles {
		older := c.backup.Profiles[name]
		if _, retired := ConfiguredName(name); older == nil || retired || Retire(name, older, newer) == nil {
			kept[name] = newer
		} else if r := Retire(name, newer, older); r != nil {
			kept[r.Name], c.retired[name] = r.Record, r
		}
	}
	return kept
}

// left gives a release under its retired profile, with its plug, if the backup's profile does not reach that.
func (c *carrier) left(release Release) (plug string, _ *Release) {
	r := c.retired[release.Profile]
	address, left := r.Left(release.Address)
	if !left {
		return "", nil
	}
	release.Address = address
	return r.Record.Plug(address), &release
}

// amend changes those of some devices that the backup has.
func (c *carrier) amend(ids []devices.ID, change func(*DeviceRow)) {
	for _, id := range ids {
		for _, row := range c.rowsOf("SELECT id, record FROM devices WHERE id = ?", string(id)) {
			change(row)
		}
		c.saveRows()
	}
}

func (c *carrier) index(id devices.ID, address devices.Address) {
	c.w.exec("INSERT INTO plugs VALUES (?, ?)", c.plug(address), string(id))
}

func (c *carrier) taken(id devices.ID) (taken bool) {
	c.w.err = cmp.Or(c.w.err, c.w.tx.QueryRow("SELECT count(*) FROM devices WHERE id = ?", string(id)).Scan(&taken))
	return taken
}

// heirs gives a plug's devices.
func (c *carrier) heirs(plug string) []*DeviceRow {
	return c.rowsOf("SELECT id, record FROM plugs JOIN devices USING (id) WHERE plug = ? ORDER BY id", plug)
}

// rowsOf gives the devices that a query finds. saveRows writes what is changed in them.
func (c *carrier) rowsOf(query, key string) (rows []*DeviceRow) {
	err := eachRow(c.w.tx, query, func(found *sql.Rows) error {
		var record sql.RawBytes
		row := new(DeviceRow)
		err := found.Scan(&row.ID, &record)
		if err == nil && c.batch.Devices[row.ID] == nil {
			c.batch.Devices[row.ID], err = row, json.Unmarshal(record, row)
		}
		if err == nil {
			rows = append(rows, c.batch.Devices[row.ID])
		}
		return err
	}, key)
	c.w.err = cmp.Or(c.w.err, err)
	return rows
}

func (c *carrier) saveRows() {
	putRecords(c.w, "devices", "id", c.batch.Devices)
	clear(c.batch.Devices)
}

// plug is the command topic, since two profiles may share one, or else a name that no topic has.
func (c *carrier) plug(a devices.Address) string {
	if profile := c.profiles[a.Profile]; profile != nil {
		return UsualName(c.twins, a.Profile, a.Channel, profile.Plug(a))
	}
	return a.Unreachable()
}

func (c *carrier) carryDevice(old *DeviceRow) {
	plug := c.plug(old.Address)
	heirs := c.heirs(plug)
	if heirs == nil && (old.Lock != nil || old.Fault != nil || old.Hold.Is(devices.Off) || hasOverride(old, devices.Off)) {
		c.add(old)
		heirs = c.heirs(plug)
	}
	for _, row := range heirs {
		c.merge(row, old)
	}
	if c.mayBeOn(old) {
		c.owe(plug, &Release{Device: old.ID, Address: old.Address, Since: old.ReleaseSince})
	}
	if old.Timed {
		c.keepTimed(plug, old.ID, old.Address)
	}
}

// keepTimed remembers that a plug may hold a timer, whether or not the backup knows the plug.
func (c *carrier) keepTimed(plug string, id devices.ID, address devices.Address) {
	heirs := c.heirs(plug)
	if at, release := c.left(Release{Address: address}); release != nil {
		plug, address, heirs = at, release.Address, nil
	}
	for _, row := range heirs {
		row.Timed = true
	}
	if heirs == nil {
		release := *cmp.Or(c.batch.Releases[plug], c.backup.Releases[plug], &Release{Device: id, Address: address, Off: true})
		release.Timed, c.batch.Releases[plug] = true, &release
	}
}

// add makes a device of a plug, with no schedule and so with no group.
func (c *carrier) add(old *DeviceRow) {
	id := old.ID
	for n := 2; c.taken(id); n++ {
		suffix := fmt.Sprint("-", n)
		id = devices.ID(fmt.Sprintf("%.*s%s", devices.MaxNameLength-len(suffix), old.ID, suffix))
	}
	c.carried.Added = append(c.carried.Added, id)
	row := &DeviceRow{Device: Device{ID: id, Details: old.Details}}
	row.Group = "" // whose schedule it would follow
	putRecords(c.w, "devices", "id", map[devices.ID]*DeviceRow{id: row})
	c.index(id, row.Address)
}

// merge keeps whatever holds a plug off in either row. What holds it on is kept only if that is so now.
func (c *carrier) merge(row, old *DeviceRow) {
	note := func(list *[]devices.ID, has bool) {
		if has {
			*list = append(*list, row.ID)
		}
	}
	note(&c.carried.Locks, old.Lock != nil)
	note(&c.carried.Faults, old.Fault != nil)
	note(&c.carried.Holds, old.Hold != nil)
	note(&c.carried.Offs, hasOverride(old, devices.Off))

	if old.Lock != nil {
		row.Lock = new(*old.Lock)
		row.Lock.Source = guarded(old.Lock.Source)
	}
	row.Fault = cmp.Or(old.Fault, row.Fault)
	if old.Hold != nil || row.Hold.Is(devices.On) {
		row.Hold = old.Hold
	}
	row.OnAt = old.OnAt
	row.Overrides = mergeOverrides(row.Overrides.All(), old.Overrides.All())
	row.Changed = max(c.now.UnixNano(), row.Changed+1, old.Changed+1) // so that no etag from before matches
}

// guarded has a lock or an off that is carried over count as made on site. The backup
// does not know the requests that were applied since, so an old one could come again.
func guarded(source Source) Source {
	if source.Queued() {
		return ""
	}
	return source
}

// mergeOverrides puts the newer ones last, where they outrank the backup's. An on is kept only if both have it.
func mergeOverrides(backup, newer []Override) *Overrides {
	among := func(list []Override, o Override) bool {
		return slices.ContainsFunc(list, func(p Override) bool {
			return p.State == o.State && p.Group == o.Group && p.From.Equal(o.From) && p.Until.Equal(o.Until)
		})
	}
	var all []Override
	for _, o := range backup {
		if o.State == devices.Off && !among(newer, o) {
			all = append(all, o)
		}
	}
	for _, o := range newer {
		if o.State == devices.Off {
			o.Source = guarded(o.Source)
		}
		if o.State == devices.Off || among(backup, o) {
			all = append(all, o)
		}
	}
	return OverridesOf(all)
}

func hasOverride(row *DeviceRow, state devices.State) bool {
	return slices.ContainsFunc(row.Overrides.All(), func(o Override) bool { return o.State == state })
}

func (s *Snapshot) schedules(row *DeviceRow) bool {
	followed := cmp.Or(row.Schedule, s.Groups[row.Group])
	return followed != nil && followed.Enabled
}

// mayBeOn does not trust the clock, and so errs towards a needless off.
func (c *carrier) mayBeOn(old *DeviceRow) bool {
	return old.Owed || old.Hold.Is(devices.On) || hasOverride(old, devices.On) || c.replaced.snapshot.schedules(old) || (c.groupsUnsure && old.Group != "")
}

// owe leaves a debt with the plug's device, or else as a release.
func (c *carrier) owe(topic string, release *Release) {
	heirs := c.heirs(c.plug(release.Address))
	if plug, left := c.left(*release); left != nil {
		c.batch.Releases[plug] = left
	} else if heirs == nil {
		c.batch.Releases[topic] = release
	}
	if heirs == nil {
		c.carried.Owed = append(c.carried.Owed, release.Device)
	}
	for _, row := range heirs {
		row.Owed, row.ReleaseSince = true, release.Since
		if !c.backup.schedules(row) {
			c.carried.Owed = append(c.carried.Owed, row.ID)
		}
	}
}
