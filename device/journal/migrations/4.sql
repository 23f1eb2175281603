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

-- Games that are played for stages.
ALTER TABLE station ADD COLUMN plan TEXT;  -- JSON: the balls and the stages of the game that is wanted
ALTER TABLE station ADD COLUMN view_from INTEGER NOT NULL DEFAULT 0;  -- the first stop since the camera's view changed
ALTER TABLE games ADD COLUMN balls INTEGER;  -- 75 or 90; NULL for the numbers in the config
ALTER TABLE games ADD COLUMN stage INTEGER;  -- the one that is being played for
ALTER TABLE games ADD COLUMN checking INTEGER NOT NULL DEFAULT 0;  -- a claim has stopped the calls
ALTER TABLE games ADD COLUMN shown TEXT NOT NULL DEFAULT '[]';  -- JSON: the called balls that were shown during it

CREATE TABLE stages (
    game INTEGER NOT NULL REFERENCES games,
    stage INTEGER NOT NULL,  -- from 1
    balls INTEGER NOT NULL,  -- the kind of card: 75 or 90
    name TEXT NOT NULL,
    prize TEXT NOT NULL,
    ways TEXT NOT NULL,      -- JSON: the cells of each way to win, counted row by row from 0
    PRIMARY KEY (game, stage)
);
CREATE TABLE claims (
    id INTEGER PRIMARY KEY,
    game INTEGER NOT NULL,
    stage INTEGER NOT NULL,
    time TEXT NOT NULL,
    card TEXT,                       -- its number; NULL for a bought card
    numbers TEXT NOT NULL,           -- JSON: those that were read out from a bought card
    last_sequence INTEGER NOT NULL,  -- later draws do not count for it
    verdict TEXT NOT NULL,           -- JSON; it follows each undo and correction
    first_verdict TEXT NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('open', 'awarded', 'refused')),
    FOREIGN KEY (game, stage) REFERENCES stages
);

ALTER TABLE station ADD COLUMN models TEXT;     -- JSON: the model in use, the one before it, and the one that is to follow
ALTER TABLE pockets ADD COLUMN threshold REAL;  -- at which `model` read
