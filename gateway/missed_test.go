package gateway_test

import "testing"

func TestOnlyAPersonsOffIsAMissedPress(t *testing.T) {
	const (
		// timed is on until Mon 18:00, with a timer that runs out at 18:05.
		timed = `
			request device {"device":"a","profile":"tasmota","topic":"t"}
			hear tele/t/LWT Online
			schedule a daily 05:00-18:00
			hear stat/t/POWER ON
			hear stat/t/RESULT {"PowerOnState":0,"SetOption0":"OFF","SetOption63":"ON","PowerDelta1":150}
			hear stat/t/RESULT {"PulseTime1":{"Set":43600,"Remaining":43600}}
			at Mon 09:00 hear tele/t/LWT Offline`
		halfHourOff = `
			request override {"device":"a","state":"off","for":"30m"}`
		keptPower = `
			hear stat/t/RESULT {"UptimeSec":900000,"POWER":"OFF"}`
		pressedOn = `
			request device {"device":"a","profile":"shelly2","topic":"s"}
			hear s/online true
			schedule a daily 05:00-06:00
			hear s/status/switch:0 {"output":false,"source":"init"}
			at Mon 19:00 hear s/status/switch:0 {"output":true,"source":"button"}`
		pressedOff = `
			hear s/status/switch:0 {"output":false,"source":"button"}`
	)
	for name, c := range map[string]struct{ script, reason string }{
		"a press ahead of an off": {timed + halfHourOff + `
			at Mon 10:00 hear tele/t/LWT Online` + keptPower, "button"},
		"the timer, before a restart in the next window": {timed + `
			at Tue 07:00 kill
			start` + keptPower, "schedule"},
		"the timer, which an unheard on did not restart": {timed + halfHourOff + `
			request override {"device":"a","state":"on","in":"11h","for":"2h"}
			at Mon 20:10 hear tele/t/LWT Online` + keptPower, "override"},
		"an earlier run's timer": {timed + `
			kill
			start
			at Mon 19:00 hear tele/t/LWT Online` + keptPower, "schedule"},
		"an off whose answers were lost": {timed + halfHourOff + `
			at Mon 09:05 hear tele/t/LWT Online
			at Mon 09:06 hear tele/t/LWT Offline
			at Mon 09:07 hear tele/t/LWT Online` + keptPower, "override"},
		"an off whose question was lost": {timed + halfHourOff + `
			at Mon 09:05 hear tele/t/LWT Online
			hear stat/t/POWER OFF
			at Mon 09:10` + keptPower, "override"},
		"pressing back while the plug is away": {pressedOn + `
			at Mon 19:10 hear s/online false
			at Mon 22:00 hear s/online true` + pressedOff, "schedule"},
		"pressing back while the gateway is down": {pressedOn + `
			at Mon 19:15 kill
			at Mon 22:00 start` + pressedOff, "schedule"},
	} {
		t.Run(name, func(t *testing.T) {
			_, got := transcribe(siteWithBackstop(t), c.script+"\nstatus a reason")
			if last := got[len(got)-1]; last != "→ reason="+c.reason {
				t.Errorf("it ends with %q, want the reason %s", last, c.reason)
			}
		})
	}
}
