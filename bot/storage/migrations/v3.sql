-- Army imports that are waiting for a GM's review.
CREATE TABLE import_reviews (
    id INTEGER PRIMARY KEY,
    battle_id INTEGER NOT NULL REFERENCES battles ON DELETE CASCADE,
    user_id INTEGER NOT NULL,
    expires_at REAL NOT NULL,
    side TEXT,
    hidden_by_name TEXT NOT NULL,      -- JSON: the GM's choice for each unit name
    included_rows TEXT NOT NULL,       -- JSON: the numbers of the hidden rows to include
    keeps_rules INTEGER NOT NULL DEFAULT 0,  -- 1 if a scenario's house rules are already applied
    content BLOB NOT NULL              -- text for a paste, and bytes for a file
);
CREATE INDEX import_reviews_by_expiry ON import_reviews (expires_at);

-- Apart from `outbox`, so that a pending direct message never delays a channel's reports or timer.
CREATE TABLE direct_outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    battle_id INTEGER NOT NULL REFERENCES battles ON DELETE CASCADE,
    user_id INTEGER NOT NULL,
    message TEXT NOT NULL,
    enqueued_at REAL NOT NULL
);
CREATE INDEX direct_outbox_by_user ON direct_outbox (user_id, id);

CREATE TABLE direct_message_failures (
    user_id INTEGER NOT NULL,          -- the GM to inform
    battle_id INTEGER NOT NULL REFERENCES battles ON DELETE CASCADE,
    recipient TEXT NOT NULL,           -- a user mention
    reason TEXT NOT NULL,
    is_unread INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (user_id, battle_id, recipient)
);

CREATE TABLE direct_message_opt_outs (user_id INTEGER PRIMARY KEY);
