# shellcheck shell=bash
# The guest's side of the power cuts. Update N is one request that creates the
# device u-N and rewrites the device latest, both with revision N.

IN_FLIGHT=4
MOST_UPDATES=2000

update() {
	local rest="\"revision\":$1,\"windows\":[{\"days\":\"daily\",\"on\":\"03:00\",\"off\":\"04:00\"}]"
	echo "{\"request_id\":\"$1\",\"items\":[{\"device\":\"u-$1\",$rest},{\"device\":\"latest\",$rest}]}"
}

# Each answer is passed to the host and prompts another update, until the cut.
step_stream() {
	local next=$NOON line requests i # boots are days apart, so numbers only rise
	gateway_has '"id":"vm"'
	exec {requests}> >(as office mosquitto_pub -t "$P/request/schedule" -l)
	report streaming
	while ((next < NOON + MOST_UPDATES)) && read -r -t 60 line; do
		if [[ $line == Subscribed* ]]; then
			for ((i = 0; i < IN_FLIGHT; i++)); do update $((next++)) >&"$requests"; done
		elif [[ $line =~ \"request_id\":\"([0-9]+)\".*\"ok\":true ]]; then
			report answered "${BASH_REMATCH[1]}"
			update $((next++)) >&"$requests"
		elif [[ $line == '{'* ]]; then
			fail "an update was refused: $line"
		fi
	done < <(as office stdbuf -oL mosquitto_sub -d -t "$P/reply")
	fail "the stream ended before the cut"
}

came_back_sound() {
	[[ -s /run/state-at-boot/tapwheel.db ]] &&
		is "$(sqlite3 /run/state-at-boot/tapwheel.db 'PRAGMA integrity_check')" ok &&
		is "$(unit ActiveState) $(unit NRestarts)" "active 0"
}

step_recovered() {
	local numbers latest
	check "the database as the cut left it passes integrity_check, and the service starts" came_back_sound
	numbers=$(tapwheel status --json | jq -r '.devices | (.[] | select(.device == "latest") | .revision),
		(map(select(.device == "u-\(.revision)") | .revision) | sort[])')
	latest=${numbers%%$'\n'*} numbers=${numbers#*$'\n'}
	is "$latest" "${numbers##*$'\n'}" || fail "a request was applied in part"
	# shellcheck disable=SC2086 # one report a number
	printf 'stored %s\n' $numbers >&3
}
