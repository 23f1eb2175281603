-- From version 3 to version 4. Places are in the pixels of the camera's view.

-- What a station with a camera alone saw at a stop.
CREATE TABLE sightings (
    stop INTEGER PRIMARY KEY,
    x REAL NOT NULL,
    y REAL NOT NULL,
    radius REAL NOT NULL,
    number INTEGER,  -- as the camera read it, whatever was called
    doubt TEXT,      -- why it was held: 'unread', 'unseen', 'duplicate', 'contradicted' or 'half'
    half_of INTEGER  -- the stop at which this ball was called by one of its digits
);

-- The balls that have been dealt with, or have arrived unread, and have not been seen to leave.
-- A restart finds them here.
CREATE TABLE in_view (
    x REAL NOT NULL,
    y REAL NOT NULL,
    radius REAL NOT NULL,
    number INTEGER,
    game INTEGER NOT NULL,  -- the last in which it was seen
    stop INTEGER,
    is_lost INTEGER NOT NULL DEFAULT 0  -- it has left, or the camera has lost sight of it
);

-- What the monitor shows until the operator dismisses it.
CREATE TABLE notices (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    text TEXT NOT NULL,
    dismissed TEXT
);

-- A draw that is taken back becomes void, and keeps its number and its sequence.
ALTER TABLE pockets ADD COLUMN undone TEXT;
ALTER TABLE pockets ADD COLUMN undo_reason TEXT;

-- After a backup is restored, a game's sequence goes on from here, as the server has had the draws in between.
ALTER TABLE games ADD COLUMN sequence_used INTEGER NOT NULL DEFAULT 0;
ALTER TABLE station ADD COLUMN has_mark INTEGER NOT NULL DEFAULT 0;  -- a file beside the journal says how far it has got

ALTER TABLE outbox ADD COLUMN refused TEXT;  -- when the server refused it; it then waits behind all others
