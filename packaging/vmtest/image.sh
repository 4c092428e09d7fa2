# shellcheck shell=bash
# Builds the guest's Debian once, and keeps it in $CACHE.

SUITE=bookworm
PACKAGES=systemd,systemd-sysv,udev,dbus,linux-image-cloud-amd64,adduser,tzdata,ca-certificates,procps,mosquitto,mosquitto-clients,sqlite3,jq

# The first Debian mirror in this machine's apt sources.
apt_mirror() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

bootstrap_debian() {
	local mirror=${DEBIAN_MIRROR:-$(apt_mirror)}
	[[ $mirror ]] || die "apt names no Debian mirror: set DEBIAN_MIRROR"
	echo "Installing Debian $SUITE in $CACHE, once" >&2
	debootstrap --variant=minbase --include="$PACKAGES" "$SUITE" "$CACHE/root.part" "$mirror" \
		>"$CACHE/debootstrap.log" 2>&1 || die "debootstrap failed: see $CACHE/debootstrap.log"
	rm -f "$CACHE"/root.part/var/cache/apt/archives/*.deb
	rm -rf "$CACHE/root"
	mv "$CACHE/root.part" "$CACHE/root"
}

# make_disk OLD_DEB NEW_DEB writes a fresh $WORK/disk.
make_disk() {
	[[ -x $CACHE/root/usr/sbin/mosquitto ]] || bootstrap_debian
	# These are hard links into the cache: add or remove files, but edit none.
	local root=$WORK/root unit
	cp -al "$CACHE/root" "$root"
	cp -r "$HERE/guest" "$root/opt/vmtest"
	cp "$1" "$root/opt/vmtest/old.deb"
	cp "$2" "$root/opt/vmtest/new.deb"
	cp "$HERE/guest/vmtest.service" "$root/etc/systemd/system/"
	ln -s ../vmtest.service "$root/etc/systemd/system/multi-user.target.wants/"
	# Mosquitto runs only in the scene that starts it.
	rm "$root/etc/systemd/system/multi-user.target.wants/mosquitto.service"
	# Keeps the state folder as the last boot left it, before the gateway repairs anything.
	echo 'C /run/state-at-boot - - - - /var/lib/tapwheel' >"$root/etc/tmpfiles.d/vmtest.conf"
	# These only slow an emulated boot, or wake up when the date is set.
	for unit in getty.target serial-getty@.service systemd-logind.service systemd-udev{d,-trigger}.service \
		systemd-udevd-{control,kernel}.socket modprobe@.service timers.target e2scrub_reap.service \
		dev-{hugepages,mqueue}.mount sys-{fs-fuse-connections,kernel-{config,debug,tracing}}.mount kmod-static-nodes.service \
		systemd-{modules-load,random-seed,remount-fs,sysusers,tmpfiles-setup-dev,update-utmp{,-runlevel},user-sessions}.service; do
		ln -s /dev/null "$root/etc/systemd/system/$unit"
	done
	rm "$root"/lib/systemd/system-generators/* "$root/lib/systemd/system/multi-user.target.wants/dbus.service"
	# The journal stays in memory: its own flushes could make up for one that the gateway left out.
	rm -r "$root/var/log/journal"
	ln -s /dev/null "$root/etc/systemd/system/systemd-journal-flush.service"
	rm -f "$WORK/disk"
	mkfs.ext4 -q -d "$root" "$WORK/disk" 1G >/dev/null
	rm -rf "$root"
}
