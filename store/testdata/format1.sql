PRAGMA application_id=1952542839; PRAGMA user_version=1;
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
INSERT INTO releases VALUES('tapwheel/site/devices/gone/command','{"device":"gone","profile":"native","topic":"gone","since":"2026-12-31T08:39:32.674649951Z"}');
CREATE TABLE revisions (
		kind     TEXT NOT NULL,
		name     TEXT NOT NULL,
		number   INTEGER NOT NULL,
		modified INTEGER NOT NULL,
		PRIMARY KEY (kind, name)
	) STRICT, WITHOUT ROWID;
INSERT INTO revisions VALUES('device_schedule','gone',2,1);
INSERT INTO revisions VALUES('device_schedule','lobby',7,0);
COMMIT;
