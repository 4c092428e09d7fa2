# Read by packaging/release, which sets the variables.
name: tapwheel
arch: ${DEB_ARCH}
version: ${DEB_VERSION}
version_schema: none
section: net
priority: optional
maintainer: ${MAINTAINER}
description: |
  gateway that switches water dispensers on weekly schedules
  tapwheel runs on a small box at the site and switches dispensers over MQTT.
  It keeps schedules in SQLite and carries on when the internet is down. It has
  an MQTT broker built in, and also works with another, such as Mosquitto.
depends: [passwd, init-system-helpers (>= 1.52)]
recommends: [ca-certificates]
# Not recommended: an upgrade would then install it beside an embedded broker that has its port.
suggests: [mosquitto, mosquitto-clients]
contents:
  - {src: "${TREE}/usr", dst: /usr, type: tree, expand: true}
  - {src: systemd/tapwheel.service, dst: /usr/lib/systemd/system/tapwheel.service, file_info: {mode: 0644}}
  # postinst closes it to all but root and the group, which does not exist before then.
  - {src: config.example.toml, dst: /etc/tapwheel/config.toml, type: config, file_info: {mode: 0644}}
  - {src: packaging/deb/lintian-overrides, dst: /usr/share/lintian/overrides/tapwheel, file_info: {mode: 0644}}
scripts:
  postinstall: packaging/deb/postinst
  preremove: packaging/deb/prerm
  postremove: packaging/deb/postrm
