# shellcheck shell=bash disable=SC2154 # machine.sh sets serial
# The host's side of the power cuts. $WORK/answered holds the number of every
# update whose answer left the guest; $WORK/stored, those that it has now.

power_cuts() {
	local cut
	: >"$WORK/answered"
	start_machine stream
	follow_until streaming
	for ((cut = 1; cut <= CUTS; cut++)); do
		cut_during_stream
		if ((cut < CUTS)); then
			start_machine recovered,stream
			follow_until streaming
		else
			start_machine recovered
			follow_until finished
		fi
		compare_with_answers "$cut"
	done
	await_power_off
}

# Kills QEMU within 50 ms of a random answer, and reads on to the last whole line.
cut_during_stream() {
	local remaining=$((10 + RANDOM % 30)) word rest
	while read -r -t "$SILENCE_LIMIT" -u "$serial" word rest; do
		[[ $word == answered ]] || fail "$rest"
		echo "$rest" >>"$WORK/answered"
		if ((--remaining == 0)); then
			sleep "0.0$((RANDOM % 5))$((RANDOM % 10))"
			kill_machine
		fi
	done
	((remaining <= 0)) || fail "the stream of updates stopped before the cut"
	exec {serial}<&-
}

compare_with_answers() {
	local lost
	lost=$(comm -23 <(sort -u "$WORK/answered") <(sort "$WORK/stored") | xargs)
	[[ -z $lost ]] || fail "cut $1: answered updates are lost: $lost"
	pass "cut $1: all $(sort -u "$WORK/answered" | wc -l) updates answered so far are there ($(wc -l <"$WORK/stored") stored)"
}
