-- From version 2 to version 3. A station with a camera alone counts a "stop" for each ball that it is shown.

ALTER TABLE looks ADD COLUMN exposures INTEGER NOT NULL DEFAULT 2;  -- with 1, there is no '_b.png'
ALTER TABLE looks ADD COLUMN hashes TEXT;   -- the SHA-256 of each picture as it was written, with a space between
ALTER TABLE looks ADD COLUMN trimmed TEXT;  -- when the size cap deleted its pictures

-- A draw as it was first called. These are set when it is first corrected.
ALTER TABLE pockets ADD COLUMN called INTEGER;
ALTER TABLE pockets ADD COLUMN called_confidence REAL;
ALTER TABLE pockets ADD COLUMN called_source TEXT;
UPDATE pockets SET called = first.old FROM (
    SELECT min(id), json_extract(detail, '$[0]') AS game, json_extract(detail, '$[1]') AS sequence,
        json_extract(detail, '$[3]') AS old
    FROM (SELECT id, '[' || replace(detail, ' ', ',') || ']' AS detail FROM events WHERE kind = 'correct')
    GROUP BY game, sequence
) AS first WHERE (pockets.game, pockets.sequence) = (first.game, first.sequence);

ALTER TABLE outbox ADD COLUMN event INTEGER;  -- the row of `events` that a message tells of
