-- Version 2: the server's tables, beside those of the store (docs/store.md), which has the sales.
-- Other programs may read orders, sold_seats, payments and outbox.
--
-- Times are milliseconds since 1970. `lines` is {"seats", "tariffs", "pools"} as in the API. The
-- engine's unsigned 64-bit values are stored as the signed integers with the same bits. A `seal` is a
-- checksum of the row's other columns.

CREATE TABLE server_schema (version INTEGER NOT NULL);
INSERT INTO server_schema VALUES (2);

CREATE TABLE secrets (
    name TEXT PRIMARY KEY,
    hex  TEXT NOT NULL,
    seal INTEGER
);

-- `sale` is the name in the store of the event's sale. It is NULL while the event is retired, and
-- until one that came from version 1 has been opened.
CREATE TABLE events (
    name              TEXT PRIMARY KEY,
    settings          JSON_TEXT NOT NULL,
    venue_fingerprint INTEGER NOT NULL,
    max_holds         INTEGER NOT NULL,
    room              JSON_TEXT,
    retired           INTEGER NOT NULL DEFAULT 0,
    sale              TEXT,
    seal              INTEGER
);

-- The image of a retired event's sale, with no holds. Its orders are in `orders`.
CREATE TABLE retired_sales (
    event TEXT PRIMARY KEY,
    image BLOB NOT NULL
);

-- A waiting room's visitors, in order: 8 bytes each, least significant first.
CREATE TABLE queues (
    event    TEXT PRIMARY KEY,
    admitted INTEGER NOT NULL,
    visitors BLOB NOT NULL,
    seal     INTEGER
);

-- The buyers of the last day's carts, where the engine has only a hash of the name.
CREATE TABLE cart_buyers (
    serial  INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    seen_at INTEGER NOT NULL
);

-- Every hold that is or was sold. `id` is the hold's. `engine_id` differs from it after a late
-- payment, which buys afresh. `payment` is empty if the hold was sold without one. `units` is 0 once
-- the order is consumed or wholly passed on.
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
CREATE INDEX orders_late ON orders (event, engine_id) WHERE late;

-- The seats of the orders that are not refunded, and have units.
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
CREATE INDEX outbox_settled ON outbox (created_at) WHERE state != 'pending';

-- The last three have an event's rows from version 1, until it is first opened.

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
