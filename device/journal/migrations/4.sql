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
    stop INTEGER
);

-- What the monitor shows until the operator dismisses it.
CREATE TABLE notices (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    text TEXT NOT NULL,
    dismissed TEXT
);
