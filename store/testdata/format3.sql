PRAGMA application_id=1952542839; PRAGMA user_version=3;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE devices (
		id     TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
INSERT INTO devices VALUES('hall','{"profile":"shelly1","topic":"shellies/a","name":"大厅","group":"public","circuit":"east","watts":1500,"lock":{"since":"2026-12-31T09:00:52.534619423Z","note":"descaling"},"fault":{"since":"2026-12-31T09:00:52.529459478Z","cause":"overpower"}}');
INSERT INTO devices VALUES('lobby','{"profile":"native","topic":"lobby","schedule":{"windows":[{"days":"daily","on":"00:00","off":"24:00"}],"enabled":true,"apply":"now"},"hold":{"state":"off","since":"2026-12-31T09:00:52.524975932Z"}}');
CREATE TABLE releases (
		command_topic TEXT PRIMARY KEY,
		record        TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
INSERT INTO releases VALUES('tapwheel/site/devices/gone/command','{"device":"gone","profile":"native","topic":"gone","since":"2026-12-31T09:00:51.987743281Z"}');
CREATE TABLE revisions (
		kind     TEXT NOT NULL,
		name     TEXT NOT NULL,
		number   INTEGER NOT NULL,
		modified INTEGER NOT NULL, deleted INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (kind, name)
	) STRICT, WITHOUT ROWID;
INSERT INTO revisions VALUES('device_schedule','gone',2,1,1798707651);
INSERT INTO revisions VALUES('device_schedule','lobby',7,0,0);
CREATE TABLE clock (
		only   INTEGER PRIMARY KEY CHECK (only = 1),
		record TEXT NOT NULL
	) STRICT;
INSERT INTO clock VALUES(1,'{"seen":"2026-12-31T09:00:52.84816483Z","boot_id":"first"}');
CREATE TABLE alerts (
		key    TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
INSERT INTO alerts VALUES('button lobby ','{"kind":"button","device":"lobby","since":"2026-12-31T09:00:52.524975932Z"}');
INSERT INTO alerts VALUES('fault hall ','{"kind":"fault","device":"hall","since":"2026-12-31T09:00:52.529459478Z","detail":"overpower"}');
CREATE TABLE outbox (
		seq    INTEGER PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT;
CREATE TABLE applied (
		seq    INTEGER PRIMARY KEY,
		digest BLOB NOT NULL,
		at     INTEGER NOT NULL
	) STRICT;
INSERT INTO applied VALUES(0,X'15bf9169a61338e0f378d19091a6fd06',1798707651);
COMMIT;
