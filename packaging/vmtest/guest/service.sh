# shellcheck shell=bash
# Scenes of the unit.

confined() {
	is "$(ps -o user= -p "$1")" tapwheel &&
		grep -qP '^Seccomp:\t2$' "/proc/$1/status" && grep -qP '^CapBnd:\t0+$' "/proc/$1/status" &&
		grep -qP '^\S+ / \S+ ro,' "/proc/$1/mounts"
}

shows() { check "systemctl status shows \"$1\"" within 30 prints "Status: \"$1\"" systemctl status --lines 0 tapwheel; }

step_sandbox() {
	local exposure
	check "it runs as tapwheel, with a system-call filter, no capabilities and a read-only root" confined "$(unit MainPID)"
	exposure=$(systemd-analyze security tapwheel | grep -oP 'Overall exposure.*: \K[0-9.]+')
	check "systemd-analyze security gives $exposure, at most 2.0" test "${exposure/./}" -le 20

	open_at_noon
	shows "devices: 1 on, 0 off, 0 left alone, 0 unconfirmed; alerts: none"
	set_clock 17:59:48
	from on
	check "the end of the window switches the plug off" within 30 commands_are off
	shows "devices: 0 on, 1 off, 0 left alone, 0 unconfirmed; alerts: none"
}

step_group() {
	useradd --groups tapwheel caretaker
	useradd visitor
	open_at_noon
	check "a member of the tapwheel group reads the status" prints lobby runuser -u caretaker -- tapwheel status
	runuser -u caretaker -- tapwheel off lobby --for 1h
	check "a member switches the plug" within 30 commands_are off
	check "another user cannot end that override" not runuser -u visitor -- tapwheel auto lobby
	check "another user is told to join the group" prints "tapwheel group" runuser -u visitor -- tapwheel status
	echo 'state_dir = "/var/lib/tapwheel"' >/run/visitor.toml
	check "a configuration of their own does not open the socket" prints "not allowed to reach" \
		runuser -u visitor -- tapwheel status --config /run/visitor.toml
	check "they cannot read the database" not runuser -u visitor -- test -r "$DATABASE"
	tapwheel auto lobby
}

replaced() { [[ $(unit ActiveState) == active && $(unit MainPID) != "$1" ]]; }

step_watchdog() {
	local pid
	check "it has not fired so far" is "$(unit NRestarts)" 0
	open_at_noon
	pid=$(unit MainPID)
	kill -STOP "$pid"
	check "a process stopped with SIGSTOP is replaced" within 120 replaced "$pid"
	check "the journal names the watchdog" prints "Watchdog timeout" journalctl --boot --unit tapwheel
	check "a plug that was on gets no off" stayed_on
}

logs_in() { as "$1" mosquitto_sub -t "$P/status" -C 1 -W 10; }

step_reload() {
	local pid
	open_at_noon
	pid=$(unit MainPID)
	add_login newcomer --role backend
	check "a new login is refused at first" prints "Connection Refused" logs_in newcomer
	check "systemctl reload succeeds" systemctl reload tapwheel
	check "the new login works at once" logs_in newcomer

	cp "$CONFIG" /run/good.toml
	add_login latecomer --role backend
	echo 'misspelt = true' >>"$CONFIG"
	check "with a bad file, systemctl reload fails" not systemctl reload tapwheel
	check "the journal names the bad key" within 10 prints misspelt journalctl --boot --unit tapwheel
	check "the old logins still work" logs_in newcomer
	check "the bad file's login does not" prints "Connection Refused" logs_in latecomer
	cat /run/good.toml >"$CONFIG"
	check "the mended file reloads" systemctl reload tapwheel
	check "the process is the same throughout" is "$(unit ActiveState) $(unit MainPID)" "active $pid"
	check "the plug got no off" not grep off "$COMMANDS"
}
