# shellcheck shell=bash
# Scenes of the package's life.

DATABASE=/var/lib/tapwheel/tapwheel.db

step_install() {
	check "dpkg installs the package" dpkg --install old.deb
	check "the service is enabled, and ready with the settings as shipped" is "$(unit UnitFileState) $(unit ActiveState)" "enabled active"
	check "the command line reaches it" tapwheel status
	check "root needs no login" mosquitto_pub -h 127.0.0.1 -q 1 -t hello -n
	check "a stranger is refused" prints "Connection Refused" setpriv --reuid nobody --regid nogroup --clear-groups mosquitto_pub -h 127.0.0.1 -q 1 -t hello -n

	# Slow retries keep an emulated plug's late answer from doubling a command.
	printf '%s\n' 'id = "vm"' 'timezone = "Asia/Shanghai"' '[retry]' 'first = "20s"' >"$CONFIG"
	add_login office --role backend
	add_login plug --device lobby
	systemctl restart tapwheel
	check "with logins, it says over MQTT that it is online" gateway_has '"clock_trusted":true'
	start_plug
	check "a schedule from mosquitto_pub is stored" schedule 07:00 18:00
	check "the plug is switched on, and confirms" stayed_on
}

data_and_settings() { tapwheel get lobby && stat -c '%U %G %a' "$CONFIG" && cat "$CONFIG"; }

step_upgrade() {
	local before version
	open_at_noon
	before=$(data_and_settings)
	version=$(dpkg-deb --field new.deb Version)
	dpkg --compare-versions "$version" gt "$(dpkg-deb --field old.deb Version)" || fail "NEW_DEB is not newer than OLD_DEB"
	check "dpkg upgrades to $version without a question" dpkg --install new.deb
	check "the running gateway is the new one" gateway_has "$version\""
	check "data and settings are kept" is "$(data_and_settings)" "$before"
	check "a plug that was on gets no off" stayed_on
}

step_removal() {
	local before
	open_at_noon
	before=$(data_and_settings)
	check "dpkg removes the package" dpkg --remove tapwheel
	check "the gateway is stopped" not pgrep -x tapwheel
	check "the program is gone, and the database and settings stay" test ! -e /usr/bin/tapwheel -a -s "$DATABASE" -a -s "$CONFIG"
	dpkg --install new.deb
	check "installing again starts it, enabled" is "$(unit UnitFileState) $(unit ActiveState)" "enabled active"
	check "it has the same data and settings" is "$(data_and_settings)" "$before"
	check "a plug that was on gets no off" stayed_on
}
