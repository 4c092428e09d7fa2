package service

import "github.com/tapwheel/tapwheel/gateway/api"

const usertimerPath = "/server/client/device/usertimer"

// verbs gives what each verb needs, whichever way it comes in. One that is not listed needs the most.
var verbs = map[api.Verb]api.Permission{
	api.VerbSync:     api.Read,
	api.VerbOverride: api.Operate,
	api.VerbLock:     api.Operate,
	api.VerbSchedule: api.Administer,
	api.VerbDevice:   api.Administer,
	api.VerbCalendar: api.Administer,
	api.VerbSite:     api.Administer,
	api.VerbDelete:   api.Administer,
}

// Routes is the one table, for the socket and for TCP.
// The paths under /console/ serve the page and the command line of the same release, and no other program.
func (s *Service) Routes() []Route {
	return []Route{
		{Pattern: "POST /api/v1/{verb}", Need: api.Read, Answer: s.request}, // and what the verb needs
		{Pattern: "GET /api/v1/status", Need: api.Read, Answer: s.status},
		{Pattern: "GET /api/v1/devices", Need: api.Read, Answer: s.statuses},
		{Pattern: "GET /api/v1/devices/{id}", Need: api.Read, Answer: s.deviceStatus},
		{Pattern: "GET /api/v1/circuits", Need: api.Read, Answer: s.circuits},
		{Pattern: "GET /api/v1/found", Need: api.Read, Answer: s.found},
		// A GET that changes things must not ride on a browser's cookie.
		{Pattern: "GET " + usertimerPath, Need: api.Administer, Only: api.SourceAPI, Answer: s.usertimer},
		{Pattern: "POST " + usertimerPath, Need: api.Administer, Only: api.SourceAPI, Answer: s.usertimer},

		{Pattern: "GET /console/site", Need: api.Read, Answer: s.site},
		{Pattern: "GET /console/device", Need: api.Read, Answer: s.device},
		{Pattern: "GET /console/circuits", Need: api.Read, Answer: s.circuits},
		{Pattern: "GET /console/warmups", Need: api.Read, Answer: s.warmups},
		{Pattern: "GET /console/stored-schedule", Need: api.Read, Answer: s.schedule},
		{Pattern: "GET /console/not-off", Need: api.Read, Answer: s.notOff},
		{Pattern: "GET /console/history", Need: api.Read, Answer: s.history},
		{Pattern: "GET /console/usage", Need: api.Read, Answer: s.usage},
		{Pattern: "GET /console/report", Need: api.Read, Answer: s.report},
		{Pattern: "GET /console/calendars", Need: api.Read, Answer: s.calendars},
		{Pattern: "GET /console/calendar", Need: api.Read, Answer: s.calendar},
		{Pattern: "GET /console/sheet", Need: api.Read, Answer: s.exportSheet},
		{Pattern: "GET /console/sheet.xlsx", Need: api.Read, Answer: s.exportWorkbook},
		{Pattern: "POST /console/upload/sheet", Need: api.Administer, Answer: InTurn(s.uploadSheet)},
		{Pattern: "GET /console/backup", Need: api.Administer, Answer: s.backup},
		{Pattern: "GET /console/found", Need: api.Read, Answer: s.countFound},
		{Pattern: "POST /console/found/wait", Need: api.Administer, Answer: s.awaitPress},
		{Pattern: "POST /console/found/adopt", Need: api.Administer, Answer: s.adopt},
		{Pattern: "POST /console/found/settle", Need: api.Administer, Answer: s.settle},

		{Pattern: "GET /console/me", Need: api.Read, Answer: s.me},
		{Pattern: "GET /console/people", Need: api.Administer, Answer: s.listPeople},
		{Pattern: "POST /console/people", Need: api.Administer, Answer: s.invite},
		{Pattern: "POST /console/people/remove", Need: api.Administer, Answer: s.removePerson},

		// These two take what the command line has read from a file, which may be larger than an upload.
		{Pattern: "POST /console/calendar", Need: api.Administer, Only: api.SourceCommandLine, Answer: s.importCalendar},
		{Pattern: "POST /console/sheet", Need: api.Administer, Only: api.SourceCommandLine, Answer: s.importSheet},
		{Pattern: "POST /console/reload", Need: api.Administer, Only: api.SourceCommandLine, Answer: s.reload},
		{Pattern: "POST /console/trust-clock", Need: api.Administer, Only: api.SourceCommandLine, Answer: s.trustClock},
	}
}
