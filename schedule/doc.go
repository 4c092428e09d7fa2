// Package schedule reads weekly on/off schedules and works out when they switch.
// It reads no clock: every instant is passed in.
//
// A [Window] is half-open: on at On, off at Off. If Off is earlier than On, the
// window ends the next day and belongs to the day it starts on. A [Timetable]
// places windows in a zone. Windows that touch or overlap merge, so midnight
// itself switches nothing. [Dated] ties a window to a season, to days off, or to dates of its own.
//
// # Clock changes
//
// A local time means the first instant at which the zone's clock reads that time
// or later. A skipped time therefore happens at the jump, and a repeated one
// happens once, the first time. A window that this leaves empty is dropped.
package schedule
