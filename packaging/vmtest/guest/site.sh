# shellcheck shell=bash
# The site around the gateway: a back end, and one plug called lobby.

P=tapwheel/vm
CONFIG=/etc/tapwheel/config.toml
COMMANDS=/run/plug-commands # the state of each command, one a line

# add_login NAME FLAG...
add_login() {
	tapwheel password "$@" --generate 2>&1 >>"$CONFIG" | sed 's/.*: //' >"/root/$1.password"
}

# as LOGIN COMMAND... runs a Mosquitto client.
as() { "${@:2}" -h 127.0.0.1 -q 1 -u "$1" -P "$(<"/root/$1.password")"; }

# The plug announces itself at each connection, and obeys and confirms each command.
run_plug() {
	local line
	as plug stdbuf -oL mosquitto_sub -d -t "$P/devices/lobby/command" | while read -r line; do
		if [[ $line == Subscribed* ]]; then
			as plug mosquitto_pub -t "$P/devices/lobby/online" -m true || true
		elif [[ $line =~ \"state\":\ ?\"(on|off)\" ]]; then
			echo "${BASH_REMATCH[1]}" >>"$COMMANDS"
			as plug mosquitto_pub -t "$P/devices/lobby/state" -m "${BASH_REMATCH[1]}" || true
		fi
	done
}

start_plug() {
	forget_commands
	run_plug &
}

forget_commands() { : >"$COMMANDS"; }
commands() { xargs <"$COMMANDS"; }
commands_are() { [[ $(commands) == "$1" ]]; }

# The plug got nothing but "on" since forget_commands, and has confirmed it.
stayed_on() { within 60 grep -q on "$COMMANDS" && settles on && not grep off "$COMMANDS"; }

# retained TOPIC PATTERN... matches the status that a back end would read.
retained() {
	local message pattern
	message=$(as office mosquitto_sub -t "$P/$1" -C 1 -W 5) || return
	for pattern in "${@:2}"; do [[ $message == *"$pattern"* ]] || return; done
}
gateway_has() { within 30 retained status '"online":true' "$@"; }
lobby_has() { within 30 retained devices/lobby/status "$@"; }
settles() { lobby_has "\"wanted\":\"$1\"" '"confirmed":true'; }

# schedule ON OFF [ON OFF]... gives lobby daily windows, over MQTT.
schedule() {
	local windows revision
	windows=$(printf '{"days":"daily","on":"%s","off":"%s"},' "$@")
	echo >>/root/revisions
	revision=$(wc -l </root/revisions)
	as office mosquitto_pub -t "$P/request/schedule" \
		-m "{\"device\":\"lobby\",\"revision\":$revision,\"windows\":[${windows%,}]}"
	lobby_has "\"revision\":$revision,"
}

# set_clock TIME, on the day of this boot.
set_clock() { date -s "$(date -d "@$NOON" +%F) $1" >/dev/null; }

# from STATE waits until the plug rests in STATE, and starts a new record of commands.
from() {
	sleep 2 # a step is noticed within a second, and the state is sent again
	settles "$1"
	forget_commands
}

# Most scenes start, and every boot ends, in the middle of a window.
open_at_noon() {
	set_clock 12:00
	schedule 07:00 18:00
	from on
}

unit() { systemctl show --value --property "$1" tapwheel; }
