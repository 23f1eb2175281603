-- Version 1. Times are UTC. A "stop" counts the carousel's quarter turns; a pocket's contents are known by the stop
-- at which they stood under the reading camera.
CREATE TABLE station (
    simulated INTEGER NOT NULL,
    start_wanted INTEGER NOT NULL DEFAULT 0,
    last_command TEXT NOT NULL DEFAULT '',  -- the server's, with its answer, for when it is sent again
    last_answer TEXT NOT NULL DEFAULT ''
);
CREATE TABLE games (
    game INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    ended TEXT,
    paused INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE moves (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    stop INTEGER NOT NULL,
    phase TEXT NOT NULL CHECK (phase IN ('stopped', 'leaving', 'seeking', 'unknown'))
);
CREATE TABLE pockets (
    stop INTEGER PRIMARY KEY,
    game INTEGER REFERENCES games,
    state TEXT NOT NULL CHECK (state IN ('empty', 'held', 'read', 'announced', 'void')),
    number INTEGER,
    confidence REAL,
    source TEXT,  -- of the number: 'operator', or 'model:' and the recognizer's name
    model TEXT,   -- SHA-256
    sequence INTEGER,
    announced TEXT,
    UNIQUE (game, sequence)
);
CREATE UNIQUE INDEX once_a_game ON pockets (game, number) WHERE state IN ('read', 'announced');
CREATE TABLE looks (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    stop INTEGER NOT NULL,
    reading TEXT NOT NULL,  -- JSON, as `numbra ball --json` prints it
    milliseconds REAL NOT NULL,
    frame_bytes INTEGER NOT NULL DEFAULT 0  -- 0 while its frames are not in the evidence folder
);
CREATE INDEX looks_by_stop ON looks (stop);
CREATE INDEX looks_with_frames ON looks (id, frame_bytes) WHERE frame_bytes > 0;
CREATE TABLE holds (
    id INTEGER PRIMARY KEY,
    stop INTEGER NOT NULL,
    code TEXT NOT NULL CHECK (code IN ('unreadable', 'duplicate', 'position')),
    reason TEXT NOT NULL,
    opened TEXT NOT NULL,
    closed TEXT
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    stop INTEGER,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- the message's number on the link; a row goes once it is acknowledged
    message TEXT NOT NULL
);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    request TEXT NOT NULL,  -- JSON
    answer TEXT             -- 'ok', or why not
);
