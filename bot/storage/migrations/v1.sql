CREATE TABLE battles (
    id INTEGER PRIMARY KEY,            -- rises with time; a channel's battle is its highest
    guild_id INTEGER NOT NULL,
    channel_id INTEGER NOT NULL,
    started_by INTEGER NOT NULL,
    ended INTEGER NOT NULL DEFAULT 0,
    wake_at REAL,                      -- when its clock next needs attention
    state_bytes INTEGER NOT NULL DEFAULT 0,
    history_bytes INTEGER NOT NULL DEFAULT 0,
    undo_trimmed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX battles_by_channel ON battles (channel_id, id);
CREATE INDEX battles_by_starter ON battles (started_by, state_bytes, history_bytes);
CREATE INDEX battles_by_wake ON battles (wake_at) WHERE wake_at IS NOT NULL;

-- Apart from `battles`, so that a change to a counter does not rewrite the whole state.
CREATE TABLE states (
    battle_id INTEGER PRIMARY KEY REFERENCES battles ON DELETE CASCADE,
    game TEXT NOT NULL
);

CREATE TABLE boards (
    battle_id INTEGER PRIMARY KEY REFERENCES battles ON DELETE CASCADE,
    message TEXT NOT NULL,             -- what it should show
    dirty INTEGER NOT NULL DEFAULT 1,
    message_id INTEGER,
    pinned INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX boards_dirty ON boards (battle_id) WHERE dirty;

CREATE TABLE steps (
    battle_id INTEGER NOT NULL REFERENCES battles ON DELETE CASCADE,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    game BLOB NOT NULL,                -- compressed: the state before it, or once undone the state to redo
    PRIMARY KEY (battle_id, number)
);
CREATE INDEX steps_undone ON steps (battle_id, number) WHERE undone;

CREATE TABLE log (
    battle_id INTEGER NOT NULL REFERENCES battles ON DELETE CASCADE,
    number INTEGER NOT NULL,
    step INTEGER NOT NULL,
    round INTEGER NOT NULL,
    void INTEGER NOT NULL DEFAULT 0,
    strength TEXT NOT NULL,
    entry BLOB NOT NULL,               -- compressed
    PRIMARY KEY (battle_id, number)
);
CREATE INDEX log_by_step ON log (battle_id, step);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    battle_id INTEGER NOT NULL REFERENCES battles ON DELETE CASCADE,
    step INTEGER,
    letter TEXT,                       -- NULL once delivered
    message_id INTEGER,                -- these two are kept so that undoing the step can mark the message
    text TEXT
);
CREATE INDEX outbox_by_step ON outbox (battle_id, step);
CREATE INDEX outbox_owed ON outbox (battle_id, id) WHERE letter IS NOT NULL;

CREATE TABLE parked (
    channel_id INTEGER PRIMARY KEY,
    guild_id INTEGER NOT NULL,
    reason TEXT NOT NULL
);

CREATE TABLE armies (
    guild_id INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    summary TEXT NOT NULL,
    army BLOB NOT NULL,                -- compressed
    replaced_summary TEXT,             -- what was last saved over, in case that was a mistake
    replaced_army BLOB,
    PRIMARY KEY (user_id, guild_id, name)
);

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TRIGGER step_added AFTER INSERT ON steps BEGIN
    UPDATE battles SET history_bytes = history_bytes + length(new.game) WHERE id = new.battle_id;
END;
CREATE TRIGGER step_turned AFTER UPDATE OF game ON steps BEGIN
    UPDATE battles SET history_bytes = history_bytes + length(new.game) - length(old.game) WHERE id = new.battle_id;
END;
CREATE TRIGGER step_dropped AFTER DELETE ON steps BEGIN
    UPDATE battles SET history_bytes = history_bytes - length(old.game) WHERE id = old.battle_id;
    DELETE FROM log WHERE battle_id = old.battle_id AND step = old.number AND void;
    -- While letters are owed, one of them may still have to mark this step's messages as void.
    DELETE FROM outbox WHERE battle_id = old.battle_id AND step = old.number AND letter IS NULL
        AND NOT EXISTS (SELECT 1 FROM outbox WHERE battle_id = old.battle_id AND letter IS NOT NULL);
END;
CREATE TRIGGER entry_added AFTER INSERT ON log BEGIN
    UPDATE battles SET history_bytes = history_bytes + length(new.entry) WHERE id = new.battle_id;
END;
CREATE TRIGGER entry_dropped AFTER DELETE ON log BEGIN
    UPDATE battles SET history_bytes = history_bytes - length(old.entry) WHERE id = old.battle_id;
END;
CREATE TRIGGER letter_owed AFTER INSERT ON outbox BEGIN
    UPDATE battles SET history_bytes = history_bytes + length(new.letter) WHERE id = new.battle_id;
END;
CREATE TRIGGER letter_sent AFTER UPDATE OF letter ON outbox BEGIN
    UPDATE battles SET history_bytes = history_bytes - length(old.letter) WHERE id = old.battle_id;
END;
CREATE TRIGGER letter_dropped AFTER DELETE ON outbox WHEN old.letter IS NOT NULL BEGIN
    UPDATE battles SET history_bytes = history_bytes - length(old.letter) WHERE id = old.battle_id;
END;
