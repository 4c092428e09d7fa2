PRAGMA application_id=1952542839; PRAGMA user_version=2;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE devices (
		id     TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
INSERT INTO devices VALUES('lobby','{"profile":"native","topic":"lobby","schedule":{"windows":[{"days":"mon-fri","on":"07:00","off":"18:00"}],"timezone":"Asia/Shanghai","enabled":true,"apply":"now"}}');
CREATE TABLE releases (
		command_topic TEXT PRIMARY KEY,
		record        TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
INSERT INTO releases VALUES('tapwheel/site/devices/gone/command','{"device":"gone","profile":"native","topic":"gone","since":"2026-12-31T08:52:10.368235646Z"}');
CREATE TABLE revisions (
		kind     TEXT NOT NULL,
		name     TEXT NOT NULL,
		number   INTEGER NOT NULL,
		modified INTEGER NOT NULL, deleted INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (kind, name)
	) STRICT, WITHOUT ROWID;
INSERT INTO revisions VALUES('device_schedule','gone',2,1,1798707130);
INSERT INTO revisions VALUES('device_schedule','lobby',7,0,0);
CREATE TABLE clock (
		only   INTEGER PRIMARY KEY CHECK (only = 1),
		record TEXT NOT NULL
	) STRICT;
INSERT INTO clock VALUES(1,'{"seen":"2026-12-31T08:52:15.384286707Z","boot_id":"first"}');
CREATE TABLE alerts (
		key    TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
INSERT INTO alerts VALUES('link  cloud','{"kind":"link","subject":"cloud","since":"2026-12-31T08:52:13.359048058Z","detail":"connection refused; check that the broker is running, and the URL''s port"}');
CREATE TABLE outbox (
		seq    INTEGER PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT;
INSERT INTO outbox VALUES(0,'{"deleted":"gone"}');
INSERT INTO outbox VALUES(1,'{"event":{"event":"raised","at":"2026-12-31T16:52:13+08:00","kind":"link","subject":"cloud","since":"2026-12-31T16:52:13+08:00","message":"the cloud broker cannot be reached: connection refused; check that the broker is running, and the URL''s port","remedy":"check the uplink and the [cloud] settings; schedules keep running meanwhile"}}');
CREATE TABLE applied (
		seq    INTEGER PRIMARY KEY,
		digest BLOB NOT NULL,
		at     INTEGER NOT NULL
	) STRICT;
INSERT INTO applied VALUES(0,X'6e7a2c7c38215967c215d5aa44d77985',1798707129);
COMMIT;
