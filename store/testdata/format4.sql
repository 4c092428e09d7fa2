PRAGMA application_id=1952542839; PRAGMA user_version=4;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE devices (
		id     TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
INSERT INTO devices VALUES('lobby','{"profile":"native","topic":"lobby","schedule":{"windows":[{"days":"mon-fri","on":"07:00","off":"18:00"}],"enabled":true,"apply":"now","calendars":[]},"override":{"state":"on","from":"2026-12-31T11:52:56.474261758Z","until":"2026-12-31T12:22:56.474261758Z","source":"command line"}}');
INSERT INTO devices VALUES('r1','{"profile":"native","topic":"r1","name":"Room 1","group":"rooms","watts":1500,"override":{"state":"off","from":"2026-12-31T12:02:56.488232174Z","until":"2026-12-31T14:02:56Z","source":"command line"}}');
CREATE TABLE releases (
		command_topic TEXT PRIMARY KEY,
		record        TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
CREATE TABLE revisions (
		kind     TEXT NOT NULL,
		name     TEXT NOT NULL,
		number   INTEGER NOT NULL,
		modified INTEGER NOT NULL, deleted INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (kind, name)
	) STRICT, WITHOUT ROWID;
INSERT INTO revisions VALUES('device_schedule','gone',2,1,1798717976);
INSERT INTO revisions VALUES('device_schedule','lobby',7,0,0);
INSERT INTO revisions VALUES('group_schedule','rooms',1,0,0);
CREATE TABLE clock (
		only   INTEGER PRIMARY KEY CHECK (only = 1),
		record TEXT NOT NULL
	) STRICT;
INSERT INTO clock VALUES(1,'{"seen":"2026-12-31T11:52:56.560966671Z","boot_id":"first"}');
CREATE TABLE alerts (
		key    TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
CREATE TABLE outbox (
		seq    INTEGER PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT;
CREATE TABLE applied (
		seq    INTEGER PRIMARY KEY,
		digest BLOB NOT NULL,
		at     INTEGER NOT NULL
	) STRICT;
CREATE TABLE groups (
		name   TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
INSERT INTO "groups" VALUES('rooms','{"windows":[{"days":"daily","on":"07:00","off":"23:00"}],"enabled":true,"apply":"now","calendars":["cn"],"workday_as":"fri"}');
CREATE TABLE calendars (
		name   TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT;
INSERT INTO calendars VALUES('cn','{"days":[{"from":"2027-02-05","to":"2027-02-13","as":"off","label":"春节"},{"from":"2027-02-14","to":"2027-02-14","as":"workday"}]}');
CREATE TABLE history (
		seq    INTEGER PRIMARY KEY,
		at     INTEGER NOT NULL, -- Unix time
		kind   TEXT NOT NULL,
		device TEXT NOT NULL,
		grp    TEXT NOT NULL,
		state  INTEGER NOT NULL, -- 0 none, 1 off, 2 on
		reason TEXT NOT NULL,
		source TEXT NOT NULL,
		detail TEXT NOT NULL
	) STRICT;
INSERT INTO history VALUES(1,1798717975,'start','','',0,'','','(devel)');
INSERT INTO history VALUES(2,1798717976,'calendar','','',0,'','command line','cn (2)');
INSERT INTO history VALUES(3,1798717976,'schedule','lobby','',0,'','command line','mon-fri 07:00-18:00; calendars []');
INSERT INTO history VALUES(4,1798717976,'schedule','gone','',0,'','command line','no windows');
INSERT INTO history VALUES(5,1798717976,'schedule','','rooms',0,'','command line','daily 07:00-23:00; calendars [cn]; workdays as fri');
INSERT INTO history VALUES(6,1798717976,'command','gone','',1,'schedule','','');
INSERT INTO history VALUES(7,1798717976,'command','lobby','',1,'schedule','','');
INSERT INTO history VALUES(8,1798717976,'delete','gone','',0,'','command line','');
INSERT INTO history VALUES(9,1798717976,'device','r1','',0,'','command line','name=Room 1; group=rooms; watts=1500');
INSERT INTO history VALUES(10,1798717976,'command','r1','',2,'schedule','','');
INSERT INTO history VALUES(11,1798717976,'confirmed','r1','',2,'','','');
INSERT INTO history VALUES(12,1798717976,'override','lobby','',2,'','command line','2026-12-31 19:52:56 - 2026-12-31 20:22:56');
INSERT INTO history VALUES(13,1798717976,'command','lobby','',2,'override','','');
INSERT INTO history VALUES(14,1798717976,'override','','rooms',1,'','command line','2026-12-31 20:02:56 - 2026-12-31 22:02:56');
CREATE TABLE usage (
		date          INTEGER NOT NULL, -- days from 1970-01-01
		device        TEXT NOT NULL,
		grp           TEXT NOT NULL,
		on_ms         INTEGER NOT NULL,
		off_ms        INTEGER NOT NULL,
		metered_kwh   REAL,
		estimated_kwh REAL,
		PRIMARY KEY (date, device)
	) STRICT, WITHOUT ROWID;
INSERT INTO usage VALUES(20818,'r1','rooms',107,0,NULL,4.5110813750000007885e-05);
COMMIT;
