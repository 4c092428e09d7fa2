# shellcheck shell=bash
# From a bare box to a switched plug, with no file edited by hand.

TASMOTA=tasmota_A1B2C3
RELAY=/run/relay

tasmota_says() { as plugs mosquitto_pub -t "$1/$TASMOTA/$2" -m "${@:3}" || true; }
set_relay() { echo "$1" >$RELAY && tasmota_says stat POWER "$1"; }
relay_is() { [[ $(<$RELAY) == "$1" ]]; }

# A Tasmota plug, which knows only what setup said to enter.
run_tasmota() {
	local line
	echo OFF >$RELAY
	as plugs stdbuf -oL mosquitto_sub -d -t "cmnd/$TASMOTA/POWER" | while read -r line; do
		case $line in
		Subscribed*) tasmota_says tele LWT Online --retain && set_relay "$(<$RELAY)" ;;
		ON | OFF) set_relay "$line" ;;
		esac
	done
}

set_up() { tapwheel setup "$@" </dev/null >/root/setup.out; }
setup_said() { grep -oP -m 1 "$1" /root/setup.out; }
settings() { find /etc/tapwheel /etc/mosquitto -type f -exec sha256sum {} + | sort; }
services() { systemctl is-active mosquitto tapwheel | xargs; }
console_answers() {
	openssl s_client -connect 127.0.0.1:8470 -CAfile /etc/tapwheel/console.pem -verify_hostname box.example -verify_return_error </dev/null
}

step_setup() {
	local adopt before
	systemctl start mosquitto # as installing it does
	check "dpkg installs the package beside Mosquitto, and says what comes next" prints "tapwheel setup" dpkg --install old.deb
	check "setup needs no answer beyond its flags" set_up --id vm --timezone Asia/Shanghai --address box.example
	check "Mosquitto and the gateway run" is "$(services)" "active active"
	check "the console has a certificate for the box's address" within 30 console_answers
	check "setup ends with a sign-in link" setup_said 'https://box.example:8470/\S+'
	check "a client with no login is refused" prints "Connection Refused" mosquitto_pub -h 127.0.0.1 -q 1 -t hello -n
	check "another user cannot read the passwords" not runuser -u nobody -- test -r /etc/tapwheel/setup.toml

	setup_said '^  password +\K\S+' >/root/plugs.password
	run_tasmota &
	check "step 1, enter the login: the plug is found" within 60 prints $TASMOTA tapwheel found
	tapwheel adopt lobby --name Lobby --timeout 2m >/run/adopt.out 2>&1 &
	adopt=$!
	within 60 grep -q "press the plug" /run/adopt.out
	sleep 10 # what a plug says as it connects is no press
	set_relay ON
	check "steps 2 and 3, press and name: it is adopted" wait $adopt
	check "the press does not leave it on" within 30 relay_is OFF

	as plugs mosquitto_pub -t "cmnd/$TASMOTA/POWER" -m ON
	sleep 3
	check "the plugs' login cannot switch it" relay_is OFF
	tapwheel on lobby --for 1h
	check "the gateway switches it on" within 60 relay_is ON
	tapwheel off lobby --for 1h
	check "and off" within 60 relay_is OFF

	before=$(settings)
	check "setup runs again, with no flags" set_up
	check "and changes no file" is "$(settings)" "$before"
}

step_setup_reboot() {
	check "both services start at boot" is "$(services)" "active active"
	run_tasmota &
	tapwheel on lobby --for 1h
	check "the plug's login still works, and it is switched" within 60 relay_is ON
}
