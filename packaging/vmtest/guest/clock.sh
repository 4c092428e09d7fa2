# shellcheck shell=bash
# Scenes of the clock.

clock_is_past() { [[ $(date +%T) > $1 && $(date +%H) == "${1%%:*}" ]]; }

step_midnight() {
	schedule 22:00 24:00 00:00 00:00:10
	set_clock 23:59:45
	from on
	[[ $(date +%H) == 23 ]] || fail "the guest was too slow to be ready before midnight"
	within 30 clock_is_past 00:00:01
	check "windows that meet at midnight switch nothing there" not grep off "$COMMANDS"
	check "the new day's first edge switches the plug off" within 20 grep -q off "$COMMANDS"
	check "and the plug confirms" settles off
}

# only COMMANDS waits for them, and then for any that should not follow.
only() { within 30 commands_are "$1" && sleep 3 && is "$(commands)" "$1"; }

step_steps() {
	set_clock 06:00
	schedule 07:00 08:00 09:00 10:00 11:00 13:00
	from off
	set_clock 12:00
	check "forwards over two windows into a third: one on, and no replay" only on
	forget_commands
	set_clock 08:30
	check "backwards to between windows: one off" only off
	set_clock 06:59:48
	from off
	check "backwards to before an edge that has passed: it fires again" only on
	check "the clock is still trusted" gateway_has '"clock_trusted":true' '"alerts":[]'
	open_at_noon
}

step_reboot() {
	check "the service starts at boot" is "$(unit ActiveState)" active
	start_plug
	check "the sandbox shows the real-time clock, so the time is trusted" gateway_has '"clock_trusted":true' '"alerts":[]'
	check "the schedule runs" stayed_on
}

# An untrusted clock raises an alert, and a plug that comes online gets no command.
expect_distrust() {
	check "the clock alert stands: $1" gateway_has '"clock_trusted":false' '"kind":"clock"' "$1"
	start_plug
	lobby_has '"online":true' '"reason":"clock"'
	sleep 5
	check "the plug is online inside its window, and gets no on" is "$(commands)" ""
}

expect_trust() {
	check "$1: one on follows" only on
	check "the alert is cleared" gateway_has '"clock_trusted":true' '"alerts":[]'
}

# Clears the kernel's STA_UNSYNC as a time daemon does, without moving the clock:
# adjtimex (159) with ADJ_MAXERROR | ADJ_STATUS, and both zero.
mark_synchronised() { perl -e 'syscall(159, $timex = pack "L x204", 0x14) >= 0 or die $!'; }

step_dead_rtc() {
	expect_distrust "no real-time clock"
	mark_synchronised
	expect_trust "adjtimex, from the sandbox, sees the kernel synchronised"
}

step_1970() {
	expect_distrust "it reads 1970-01-01"
	set_clock 12:00
	expect_trust "the clock is set"
}
