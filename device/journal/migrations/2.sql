-- From version 1 to version 2.

-- The number under which the hall's server knows a game. It is set when the server is first told of the game.
ALTER TABLE games ADD COLUMN link_game INTEGER;
ALTER TABLE games ADD COLUMN ended_by TEXT;  -- 'operator', 'server', or 'station' when the balls ran out
UPDATE games SET link_game = game;

-- A move may start from a magnet other than that of `stop`: one from `stop + least` to `stop + most`.
CREATE TABLE new_moves (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    stop INTEGER NOT NULL,
    phase TEXT NOT NULL CHECK (phase IN ('stopped', 'leaving', 'seeking', 'unknown', 'seating')),
    least INTEGER NOT NULL,
    most INTEGER NOT NULL
);
INSERT INTO new_moves SELECT id, time, stop, phase, 0, phase = 'unknown' FROM moves;
DROP TABLE moves;
ALTER TABLE new_moves RENAME TO moves;

CREATE TABLE new_looks (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    stop INTEGER,           -- NULL for a look taken to find the position
    reading TEXT NOT NULL,  -- JSON, as `numbra ball --json` prints it
    milliseconds REAL NOT NULL,
    frame_bytes INTEGER NOT NULL DEFAULT 0,  -- 0 while its pictures are not in the folder
    name TEXT               -- its pictures are this name with '_a.png' and '_b.png'
);
INSERT INTO new_looks SELECT *, iif(frame_bytes > 0, printf('look%08d', id), NULL) FROM looks;
DROP TABLE looks;
ALTER TABLE new_looks RENAME TO looks;
CREATE INDEX looks_by_stop ON looks (stop);
CREATE INDEX looks_with_pictures ON looks (id) WHERE name IS NOT NULL;

ALTER TABLE holds ADD COLUMN first_look INTEGER;  -- of those that a position hold rests on
ALTER TABLE holds ADD COLUMN answer TEXT;

-- Version 1 filed a draw under the stop of the ball after it.
UPDATE events SET stop = stop - 1 WHERE kind = 'draw';
