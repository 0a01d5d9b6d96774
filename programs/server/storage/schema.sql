-- Version 1. Times are milliseconds since 1970. `lines` is {"seats", "tariffs", "pools"} as in the
-- API. The engine's unsigned 64-bit values are stored as the signed integers with the same bits.

CREATE TABLE secrets (
    name TEXT PRIMARY KEY,
    hex  TEXT NOT NULL
);

CREATE TABLE events (
    name              TEXT PRIMARY KEY,
    settings          JSON_TEXT NOT NULL,
    venue_fingerprint INTEGER NOT NULL,
    max_holds         INTEGER NOT NULL,
    room              JSON_TEXT,
    retired           INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE limits (
    event TEXT NOT NULL,
    scope TEXT NOT NULL,
    id    INTEGER NOT NULL,
    units INTEGER NOT NULL,
    PRIMARY KEY (event, scope, id)
) WITHOUT ROWID;

CREATE TABLE blocks (
    event TEXT NOT NULL,
    seat  INTEGER NOT NULL,
    PRIMARY KEY (event, seat)
) WITHOUT ROWID;

-- `id` is the hold's. `engine_id` differs from it after a late payment, which buys afresh. `units` is 0
-- once the order is consumed or wholly passed on.
CREATE TABLE orders (
    event          TEXT NOT NULL,
    id             INTEGER NOT NULL,
    engine_id      INTEGER NOT NULL,
    buyer          TEXT NOT NULL,
    revision       INTEGER NOT NULL,
    request_key    INTEGER NOT NULL,
    request_digest INTEGER NOT NULL,
    lines          JSON_TEXT NOT NULL,
    units          INTEGER NOT NULL,
    payment        TEXT NOT NULL,
    late           INTEGER NOT NULL,
    refunded       INTEGER NOT NULL,
    granted_at     INTEGER NOT NULL,
    PRIMARY KEY (event, id)
);

-- Its key makes the database itself refuse to sell a seat twice.
CREATE TABLE sold_seats (
    event    TEXT NOT NULL,
    seat     INTEGER NOT NULL,
    order_id INTEGER NOT NULL,
    PRIMARY KEY (event, seat)
) WITHOUT ROWID;

-- The ledger. `refusal` is the problem that was answered, or NULL if the payment bought the hold.
CREATE TABLE payments (
    event      TEXT NOT NULL,
    payment    TEXT NOT NULL,
    hold       INTEGER NOT NULL,
    refusal    JSON_TEXT,
    decided_at INTEGER NOT NULL,
    PRIMARY KEY (event, payment)
) WITHOUT ROWID;

-- Refunds and exchanges by Idempotency-Key.
CREATE TABLE answers (
    event       TEXT NOT NULL,
    hold        INTEGER NOT NULL,
    key         TEXT NOT NULL,
    request     JSON_TEXT NOT NULL,
    answer      JSON_TEXT NOT NULL,
    PRIMARY KEY (event, hold, key)
);

-- Live holds, from a clean stop until the next start.
CREATE TABLE carts (
    event          TEXT NOT NULL,
    engine_id      INTEGER NOT NULL,
    buyer          TEXT NOT NULL,
    revision       INTEGER NOT NULL,
    request_key    INTEGER NOT NULL,
    request_digest INTEGER NOT NULL,
    lines          JSON_TEXT NOT NULL,
    granted_at     INTEGER NOT NULL,
    saved_at       INTEGER NOT NULL,
    ms_left        INTEGER NOT NULL,
    PRIMARY KEY (event, engine_id)
);

-- Expiry notices. They also tell a late payment what its hold had.
CREATE TABLE outbox (
    serial     INTEGER PRIMARY KEY AUTOINCREMENT,
    event      TEXT NOT NULL,
    hold       INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    buyer      TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    lines      JSON_TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    state      TEXT NOT NULL CHECK (state IN ('pending', 'delivered', 'failed', 'withdrawn')),
    UNIQUE (event, hold, kind)
);
CREATE INDEX outbox_pending ON outbox (serial) WHERE state = 'pending';
CREATE INDEX outbox_age ON outbox (created_at);
