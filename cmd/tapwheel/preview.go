package main

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
)

const maxPreviewDays = 3660

type preview struct {
	*options
	device, from, timezone string
	days                   int
	calendars              []string
	choice                 calendarfile.Choice
}

// plan is a schedule with its zone and its calendars settled.
type plan struct {
	schedule  schedule.Schedule
	zone      *time.Location
	following schedule.Following
	overrides []override
	warnings  []api.Warning
}

func previewCommand(o *options) *cobra.Command {
	p := preview{options: o}
	cmd := &cobra.Command{
		Use:   "preview {FILE | --device ID}",
		Short: "List when a schedule is on, as a bar a day",
		Long: `Draw a schedule's days in its own zone, with holidays and make-up workdays. In a
bar, # is an hour on and + is part of one. --json lists the changes instead.
A device's overrides and bookings are written beside the days that they touch.

FILE ("-" for standard input) needs no gateway, so give each calendar that it
follows with --calendar. If neither it nor the configuration names calendars, it
follows those given. --device asks the running gateway; there, --calendar tries a
file in place of the stored calendar. --only, --except and --all are those of
"calendar import", and apply to each calendar that has the title.`,
		Example: "  tapwheel preview lobby-1.json --from 2026-02-09 --days 21 --calendar cn=2026.json\n  tapwheel preview --device lobby-1",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return p.run(cmd, args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&p.device, "device", "", "preview the schedule that the device with this `ID` follows")
	flags.StringVar(&p.from, "from", "", "first `DATE`, such as 2026-09-01 (default today)")
	flags.IntVar(&p.days, "days", 7, "show `N` days")
	flags.StringVar(&p.timezone, "timezone", "", "`ZONE` for a FILE that names none (default the gateway's)")
	flags.StringArrayVar(&p.calendars, "calendar", nil, "read a calendar from a file, as `NAME=FILE`; may be repeated")
	addChoiceFlags(cmd, &p.choice)
	return o.withJSON(cmd)
}

func (p preview) run(cmd *cobra.Command, args []string) error {
	if (len(args) == 1) == (p.device != "") {
		return usagef("give either a FILE or --device")
	}
	if p.days < 1 || p.days > maxPreviewDays {
		return usagef("--days must be from 1 to %d", maxPreviewDays)
	}
	first, err := schedule.ParseDate(p.from)
	if p.from != "" && err != nil {
		return usagef("--from: %w", err)
	}
	if _, err := schedule.LoadZone(p.timezone); p.timezone != "" && err != nil {
		return usagef("--timezone: %w", err)
	}
	given, err := parseCalendarFlags(p.calendars)
	if err != nil {
		return err
	}

	var shown plan
	if p.device != "" {
		shown, err = p.planOfDevice(cmd)
	} else {
		shown, err = p.planOfFile(cmd, args[0], given)
	}
	if err != nil {
		return err
	}
	if !shown.schedule.Enabled {
		cmd.PrintErrln("the schedule is disabled, so it switches nothing")
		writeOverrides(cmd.ErrOrStderr(), shown.overrides)
		return nil
	}
	printWarnings(cmd, shown.warnings)
	if p.timezone != "" && p.timezone != shown.zone.String() {
		cmd.PrintErrf("the schedule has its own zone, %s, so --timezone does not apply\n", shown.zone)
	}
	if p.from == "" {
		first = schedule.DateOf(time.Now(), shown.zone)
	}
	if err := given.load(cmd, &shown.following, calendarfile.Options{Zone: shown.zone, Today: first}, p.choice); err != nil {
		return err
	}
	warnOfGaps(cmd, &shown.following, first)
	warnOfClashes(cmd, &shown.following, first, p.days)

	timetable := shown.schedule.Timetable(shown.zone, shown.following.Names, shown.following.Calendars)
	var footnotes io.Writer = stdout
	if p.json {
		footnotes = cmd.ErrOrStderr()
		printEdges(timetable, first, p.days)
	} else {
		printBars(timetable, shown, first, p.days)
	}
	err = p.writeWarmups(cmd, footnotes, shown.schedule, first)
	writeOverrides(footnotes, shown.overrides)
	return err
}

func (p preview) planOfDevice(cmd *cobra.Command) (plan, error) {
	client, err := p.client()
	if err != nil {
		return plan{}, err
	}
	followed, err := client.Device(cmd.Context(), p.device)
	if err != nil {
		return plan{}, err
	}
	overrides := overridesOf(followed.Why)
	if followed.Schedule == nil {
		writeOverrides(cmd.ErrOrStderr(), overrides)
		return plan{}, fmt.Errorf("device %q has no schedule; give it or its group one with `tapwheel set`", p.device)
	}
	if followed.Group != "" {
		cmd.PrintErrf("%s follows the schedule of group %s\n", p.device, followed.Group)
	}
	timetable, err := followed.Timetable()
	return plan{*followed.Schedule, timetable.Zone, *followed.Following(), overrides, followed.Warnings}, err
}

func (p preview) planOfFile(cmd *cobra.Command, path string, given calendarFlags) (plan, error) {
	s, err := readOneSchedule(cmd, path)
	if err != nil || !s.Enabled {
		return plan{}, err
	}
	site, err := p.site(s)
	if err != nil {
		return plan{}, err
	}
	names, err := p.followedNames(s, given)
	following := schedule.Following{Names: names, WorkdayAs: s.WorkdayAs}
	return plan{schedule: s, zone: site.Zone, following: following, warnings: site.ScheduleWarnings(&s, time.Now())}, err
}

func readOneSchedule(cmd *cobra.Command, path string) (none schedule.Schedule, err error) {
	payload, err := readInput(cmd, path, protocol.MaxBytes)
	if err != nil {
		return none, err
	}
	request, refusal := protocol.Parse(api.VerbSchedule, payload)
	if refusal != nil {
		return none, refused(refusal)
	}
	if len(request.Changes) != 1 {
		return none, fmt.Errorf("items: has %s; preview one at a time", count(len(request.Changes), "schedule"))
	}
	change, _, _ := api.Condition(request.Changes[0]) // which has no bearing on a preview
	return change.(api.SetSchedule).Schedule, nil
}

// site has the schedule's own zone, else the flag's, else the gateway's.
func (p preview) site(s schedule.Schedule) (gateway.Settings, error) {
	if name := cmp.Or(s.Timezone, p.timezone); name != "" {
		zone, err := schedule.LoadZone(name)
		return gateway.Settings{Zone: zone}, err
	}
	cfg, err := p.config()
	if err != nil {
		return gateway.Settings{}, err
	}
	return gateway.Settings{Zone: cfg.Zone, ZoneUnset: cfg.ZoneUnset}, nil
}

// followedNames gives the schedule's own calendars, else the configuration's, else those given.
func (p preview) followedNames(s schedule.Schedule, given calendarFlags) ([]schedule.CalendarName, error) {
	if s.Calendars != nil {
		return s.Calendars, given.require(s.Calendars, "the schedule")
	}
	cfg, err := p.config()
	if err != nil {
		return nil, err
	}
	if len(cfg.Calendars) > 0 {
		return cfg.Calendars, given.require(cfg.Calendars, "the configuration")
	}
	return given.names, nil
}

func printEdges(timetable schedule.Timetable, first schedule.Date, days int) {
	from, to := first.At(0, timetable.Zone), (first+schedule.Date(days)).At(0, timetable.Zone)
	for edge := range timetable.Edges(from, to) {
		printJSON(api.Edge{At: edge.At, State: devices.StateOf(edge.On)})
	}
}
