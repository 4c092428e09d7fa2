# shellcheck shell=bash
# Starts and stops the guest. It takes its steps from the kernel's command
# line, and reports on its second serial port.

SILENCE_LIMIT=300 # seconds
boots=0 checks=0 qemu_pid=

# Each boot is at noon in the gateway's zone, two days after the last, so it is
# later than any time that a scene has set.
next_noon() { date -d "2030-03-04 12:00 +0800 + $((2 * boots)) days" +%s; }

# start_machine STEPS. RTC and SYSTEM_CLOCK, in Unix seconds, override the clocks.
start_machine() {
	local options="root=/dev/nvme0n1 rw console=ttyS0 panic=-1 mitigations=off cryptomgr.notests init_on_alloc=0 audit=0"
	# QEMU's NVMe controller can lose some of many requests at once, as in a journal's replay, and the boot then hangs.
	options+=" nvme.io_queue_depth=2"
	options+=" systemd.show_status=error systemd.journald.forward_to_console=1"
	options+=" vmtest.steps=$1 vmtest.noon=$(next_noon)${SYSTEM_CLOCK:+ systemd.clock_usec=${SYSTEM_CLOCK}000000}"
	# Without rdrand, whatever first needs random numbers waits for the kernel to gather entropy.
	exec {serial}< <(exec qemu-system-x86_64 -nodefaults -display none -nic none -no-reboot -m 512 -cpu qemu64,+rdrand \
		-rtc "base=$(date -u -d "@${RTC:-$(next_noon)}" +%FT%T)" \
		-kernel "$CACHE"/root/boot/vmlinuz-* -append "$options" \
		-drive "file=$WORK/disk,format=raw,if=none,id=disk" -device nvme,drive=disk,serial=vmtest \
		-serial "file:$WORK/console" -serial stdio </dev/null)
	qemu_pid=$!
	boots=$((boots + 1))
	: >"$WORK/stored"
}

# kill_machine returns once QEMU has gone, and with it its lock on the disk.
kill_machine() {
	if [[ $qemu_pid ]] && kill -KILL "$qemu_pid" 2>/dev/null; then wait "$qemu_pid" 2>/dev/null || true; fi
	qemu_pid=
}

pass() {
	checks=$((checks + 1))
	echo "ok    $1"
}

# fail REASON stops the run with the console, which holds this boot's kernel log and journal.
fail() {
	echo "FAIL  $1"
	cat "$WORK/console" >&2
	exit 1
}

# follow_until WORD relays the guest's reports until it sends WORD.
follow_until() {
	local word rest
	while read -r -t "$SILENCE_LIMIT" -u "$serial" word rest; do
		case $word in
		"$1") return ;;
		ok) pass "$rest" ;;
		failed) fail "$rest" ;;
		stored) echo "$rest" >>"$WORK/stored" ;;
		esac
	done
	fail "the guest stopped or fell silent before it said \"$1\""
}

await_power_off() {
	timeout "$SILENCE_LIMIT" cat <&"$serial" >/dev/null || fail "the guest did not power off"
	exec {serial}<&-
	qemu_pid=
}

# play STEPS runs one whole boot.
play() {
	start_machine "$1"
	follow_until finished
	await_power_off
}
