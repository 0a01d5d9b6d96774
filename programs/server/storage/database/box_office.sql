-- The tables of box_office/. They are part of version 2, and their times and `lines` are as in
-- schema.sql.

CREATE INDEX orders_of_buyer ON orders (event, buyer);

-- A row for each change to an order after its sale. `other` is the order at the other end of a move.
CREATE TABLE order_history (
    serial       INTEGER PRIMARY KEY,
    event        TEXT NOT NULL,
    order_id     INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    at           INTEGER NOT NULL,
    lines_before JSON_TEXT NOT NULL,
    lines_after  JSON_TEXT NOT NULL,
    other        INTEGER
);
CREATE INDEX history_of_order ON order_history (event, order_id);

CREATE TABLE access_codes (
    event      TEXT NOT NULL,
    code       TEXT NOT NULL,
    tariff     INTEGER NOT NULL,
    max_buyers INTEGER NOT NULL,
    PRIMARY KEY (event, code)
) WITHOUT ROWID;

-- Who has entered which code. `buyer_code` is the buyer as the engine knows them.
CREATE TABLE access_grants (
    event      TEXT NOT NULL,
    code       TEXT NOT NULL,
    buyer_code INTEGER NOT NULL,
    PRIMARY KEY (event, code, buyer_code)
) WITHOUT ROWID;

-- See passes.h. `claimed_as` is the order that the pass's claim made.
CREATE TABLE passes (
    event      TEXT NOT NULL,
    code       TEXT NOT NULL,
    order_id   INTEGER NOT NULL,
    revision   INTEGER NOT NULL,
    lines      JSON_TEXT NOT NULL,
    claimed_as INTEGER,
    UNIQUE (event, code)
);
CREATE INDEX passes_of_order ON passes (event, order_id);

-- The holds that were made together in the last month. `bundle` is the first one's event and id.
CREATE TABLE bundle_parts (
    event      TEXT NOT NULL,
    hold       INTEGER NOT NULL,
    bundle     TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (event, hold)
) WITHOUT ROWID;
CREATE INDEX parts_of_bundle ON bundle_parts (bundle);
CREATE INDEX bundle_age ON bundle_parts (created_at);
