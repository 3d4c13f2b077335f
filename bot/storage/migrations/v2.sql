-- Changes to tables, indexes and triggers. They run before any record is upgraded, so they must not look inside one.

-- A channel's battle is now its open one, so one that was left behind unreadable must not count as open.
UPDATE battles SET ended = 1 WHERE id < (SELECT max(id) FROM battles AS later WHERE later.channel_id = battles.channel_id);
DROP INDEX battles_by_channel;
CREATE INDEX battles_by_channel ON battles (channel_id, ended, id DESC);

-- A digest of the picture that the board has, if it has one.
ALTER TABLE boards ADD COLUMN picture TEXT;

CREATE TABLE bookmarks (
    battle_id INTEGER NOT NULL REFERENCES battles ON DELETE CASCADE,
    user_id INTEGER NOT NULL,
    round INTEGER NOT NULL,            -- the furthest that they have read
    PRIMARY KEY (battle_id, user_id)
) WITHOUT ROWID;

CREATE TABLE ledger (
    battle_id INTEGER NOT NULL REFERENCES battles ON DELETE CASCADE,
    number INTEGER NOT NULL,
    round INTEGER NOT NULL,
    at REAL NOT NULL,
    user_id INTEGER NOT NULL,
    author TEXT NOT NULL,
    how TEXT NOT NULL,
    unit_id TEXT NOT NULL,
    unit TEXT NOT NULL,
    side TEXT NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (battle_id, number)
) WITHOUT ROWID;

-- Set while an army is deleted but can be had back. Among one user's, the latest is highest.
ALTER TABLE armies ADD COLUMN deleted INTEGER;
-- Set while it is shared: its saver's display name, a summary of what others get, and whether that has its reserves.
ALTER TABLE armies ADD COLUMN shared_by TEXT;
ALTER TABLE armies ADD COLUMN shared_summary TEXT;
ALTER TABLE armies ADD COLUMN shared_reserves INTEGER;
CREATE INDEX shared_armies ON armies (guild_id) WHERE shared_by IS NOT NULL;

-- When a message fell due, which tells a report that is late, and where in the channel to look for it.
ALTER TABLE outbox ADD COLUMN owed_at REAL NOT NULL DEFAULT 0;

-- Whether Discord has refused to pin the board, and its GMs have been told.
ALTER TABLE boards ADD COLUMN pin_refused INTEGER NOT NULL DEFAULT 0;

-- A new deadline that a message makes known, and which therefore waits for it.
ALTER TABLE outbox ADD COLUMN deadline REAL;

-- The last owed message that went out, so that a later one which reads the same is not taken for it.
ALTER TABLE battles ADD COLUMN last_sent INTEGER NOT NULL DEFAULT 0;
