# shellcheck shell=bash
# Runs in the guest: plays the steps that the kernel's command line names.
set -Eeuo pipefail
cd /opt/vmtest

exec 3>/dev/ttyS1
stty -opost 115200 <&3
report() { echo "$*" >&3; }

fail() {
	trap - ERR
	set +e
	echo "failed: $1"
	{
		journalctl --sync
		echo "The plug's commands:"
		cat "$COMMANDS"
		timeout 10 tapwheel status lobby
	} >/dev/ttyS0 2>&1
	report failed "$step: $1"
	exit 1
}
trap '((BASH_SUBSHELL)) || fail "${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND"' ERR

# check CLAIM COMMAND...
check() {
	"${@:2}" || fail "$1"
	report ok "$step: $1"
}

# within SECONDS COMMAND... counts uptime, because scenes set the clock.
within() {
	local now deadline=
	until "${@:2}"; do
		IFS=. read -r now _ </proc/uptime
		((now < ${deadline:=$((now + $1))})) || return 1
		sleep 0.3
	done
}

not() { ! "$@"; }
is() { [[ $1 == "$2" ]] || { echo "got '$1', want '$2'" && false; }; }
prints() { [[ $("${@:2}" 2>&1) == *"$1"* ]]; }
boot_option() { grep -oP "vmtest\.$1=\K\S+" /proc/cmdline; }

# shellcheck source-path=SCRIPTDIR
{
	source ./site.sh
	source ./package.sh
	source ./setup.sh
	source ./service.sh
	source ./clock.sh
	source ./updates.sh
}

step=boot
NOON=$(boot_option noon)
for step in $(boot_option steps | tr , ' '); do
	"step_${step//-/_}"
done
report finished
