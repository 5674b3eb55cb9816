"""The queries that make the tables which dbt does not build. They call the macros in `tables.MACROS`."""

# Sandbox accounts, deleted accounts and staff logins have no activity in other tables. So leaving them out matters
# when they are counted themselves, and a question about orders or tickets has the same answer with or without a join.
TABLES = {
    "raw.reps": """
        SELECT i::INTEGER AS id,
          ['Arlo', 'Bryn', 'Cato', 'Dara', 'Eske', 'Fenn'][1 + i % 6] || ' '
            || ['Quillby', 'Marlwick', 'Tarnlow', 'Oxenby'][1 + (i - 1) // 6] AS name,
          ['Americas', 'Europe', 'Partners'][1 + i % 3] AS team,
          on_day(-1200 - draw(i, 'hired', 900)) AS hired_on
        FROM range(1, 25) r(i)""",
    # Three numbers identify an account, and their ranges overlap: a join on the wrong one still finds rows.
    "raw.accounts": """
        SELECT i::INTEGER AS id,
          (1 + i * 7 % 1301)::INTEGER AS crm_no,
          (1 + i * 11 % 1409)::INTEGER AS erp_no,
          ['Alder', 'Birch', 'Cinder', 'Dapple', 'Ember', 'Flint', 'Gorse', 'Heath', 'Ivy', 'Juniper', 'Kelp', 'Loam',
           'Moss', 'Nettle', 'Osier', 'Pebble', 'Quartz', 'Reed', 'Sorrel', 'Thistle'][1 + i * 7 % 20]
            || ['brook', 'combe', 'dale', 'fell', 'garth', 'holt', 'mere', 'ness', 'stead', 'wold'][1 + i // 20 % 10]
            || ' ' || ['Works', 'Group', 'Holdings', 'Partners', 'Supply', 'Labs'][1 + i // 200 % 6] AS name,
          pick(i, 'country', ['US', 'US', 'US', 'US', 'us', 'USA ', 'DE', 'DE', 'de', 'Germany', 'GB', 'GB', 'UK',
                              'FR', 'CA']) AS country,
          pick(i, 'seg', [1, 1, 1, 1, 2, 3, 3, 4]) AS seg,
          pick(i, 'industry', ['Farming', 'Logistics', 'Retail', 'Energy', 'Health']) AS industry,
          CASE WHEN i % 20 = 0 THEN 'SBX' ELSE pick(i, 'class', ['STD', 'STD', 'STD', 'KEY']) END AS acct_class,
          CASE WHEN draw(i, 'unowned', 7) = 0 THEN -1 ELSE 1 + draw(i, 'owner', 24) END AS owner_id,
          CASE WHEN draw(i, 'unsized', 9) = 0 THEN 'n/a'
               ELSE format('{:,}', 5 + draw(i, 'size', 60) * draw(i, 'scale', 70)) END AS headcount,
          moment(i, i * 27 // 20 - 1095) AS created_at,
          CASE WHEN i % 20 = 10 THEN moment(i, i * 27 // 20 - 1085) END AS deleted_at
        FROM range(1, 1201) r(i)""",
    "raw.users": """
        SELECT i::INTEGER AS id,
          CASE WHEN i % 12 = 0 THEN 20 * (1 + draw(i, 'box', 36)) ELSE customer(i, 'employer', 0) END AS account_id,
          'user' || i || '@' || CASE WHEN i % 12 = 0 THEN 'bwk-staff.example'
                                     ELSE 'firm' || account_id || '.example' END AS email,
          pick(i, 'role', ['admin', 'editor', 'viewer', 'viewer']) AS role,
          pick(i, 'locale', ['en', 'en', 'de', 'fr']) AS locale,
          draw(i, 'mfa', 5) < 2 AS mfa_enabled,
          epoch(moment(i, 545 - draw(i, 'seen', 240)))::BIGINT AS last_seen
        FROM range(1, 3601) r(i)""",
    "raw.products": """
        SELECT i::INTEGER AS id, 'BW-' || (100 + i) AS sku,
          ['Aero', 'Terra', 'Hydro', 'Lumen', 'Volt', 'Frost'][1 + (i - 1) // 10] || ' '
            || ['Probe', 'Gateway', 'Meter', 'Beacon', 'Relay'][1 + i % 5] || ' '
            || ['Mini', 'Max'][1 + i % 2] AS name,
          ['Probes', 'Gateways', 'Meters', 'Beacons', 'Relays'][1 + i % 5] AS category,
          {'pwr': pick(i, 'power', ['BAT', 'BAT', 'POE', 'AC', 'PV']), 'ip': pick(i, 'ip', ['IP20', 'IP54', 'IP67']),
           'grams': 80 + draw(i, 'grams', 900)} AS spec,
          list_filter(['use:outdoor', 'use:cold-chain', 'lc:eol', 'cert:atex'],
                      lambda tag: draw(i, tag, 4) = 0) AS tags
        FROM range(1, 61) r(i)""",
    "raw.price_history": """
        SELECT p.id AS product_id, (40 + draw(p.id, 'price', 300) + 7.25 * n)::DECIMAL(8, 2) AS list_price,
          on_day(-200 + 250 * n + p.id) AS valid_from,
          CASE WHEN n = 2 THEN DATE '9999-12-31' ELSE valid_from + 249 END AS valid_to
        FROM raw.products p, range(3) r(n) ORDER BY 1, 3""",
    "raw.order_lines": """
        SELECT i::INTEGER AS order_id, n::INTEGER AS line_no, h.product_id, 1 + draw(i * 4 + n, 'qty', 8) AS qty,
          (h.list_price * 100)::BIGINT AS unit_price
        FROM range(1, 12001) r(i) CROSS JOIN range(1, 4) l(n)
        JOIN raw.price_history h ON h.product_id = 1 + draw(i * 4 + n, 'product', 60)
          AND on_day((i - 1) * 546 // 12000) BETWEEN h.valid_from AND h.valid_to
        WHERE n <= 1 + draw(i, 'lines', 3) ORDER BY 1, 2""",
    "raw.orders": """
        WITH totals AS (
          SELECT order_id AS i, (order_id - 1) * 546 // 12000 AS n, sum(qty * unit_price)::BIGINT AS goods
          FROM raw.order_lines GROUP BY order_id)
        SELECT i AS id, i + 1000 AS order_no, customer(i, 'buyer', n) AS account_id, moment(i, n) AS placed_at,
          CASE WHEN draw(i, 'cancel', 14) = 0 THEN 6 WHEN draw(i, 'hold', 40) = 0 THEN 4
               WHEN n > 541 THEN 1 WHEN n > 531 THEN 2 ELSE 3 END AS status,
          pick(i, 'channel', ['web', 'web', 'web', 'rep', 'rep', 'partner']) AS channel,
          CASE WHEN draw(i, 'qa', 15) = 0 THEN 'zq1' ELSE pick(i, 'system', ['sf2', 'sf2', 'nx4']) END AS src_sys,
          pick(i, 'promo', ['', '', '', '', '', 'WELCOME', 'BULK', 'RENEW']) AS promo_code,
          goods AS subtotal,
          CASE WHEN promo_code = '' THEN 0 ELSE goods * (5 + draw(i, 'off', 11)) // 100 END AS discount,
          (goods - discount) * 8 // 100 AS tax,
          pick(i, 'shipping', [0, 995, 1495, 2995])::BIGINT AS shipping
        FROM totals ORDER BY i""",
    # The loader wrote one payment in nine twice.
    "raw.payments": """
        SELECT id + 500000 AS payment_id, id AS order_id, subtotal - discount + tax + shipping AS amount,
          pick(id, 'method', ['card', 'card', 'wire', 'debit']) AS method,
          epoch(placed_at)::BIGINT + 600 AS created, placed_at + to_hours(2 + n) AS loaded_at
        FROM raw.orders, range(2) r(n)
        WHERE status IN (2, 3) AND src_sys <> 'zq1' AND (n = 0 OR draw(id, 'twice', 9) = 0) ORDER BY 1, 6""",
    "raw.refunds": """
        SELECT (row_number() OVER (ORDER BY id))::INTEGER AS id, id AS order_id,
          strftime(placed_at::DATE + 9 + draw(id, 'wait', 20), '%d/%m/%Y') AS refunded_on,
          format('${:,}.{:02d}', (subtotal - discount) // 100, (subtotal - discount) % 100) AS amount,
          pick(id, 'reason', ['R1', 'R1', 'R2', 'R3', 'R3', 'R4']) AS reason
        FROM raw.orders
        WHERE status = 3 AND src_sys <> 'zq1' AND draw(id, 'refund', 13) = 0 AND placed_at < as_of() - 30
        ORDER BY order_id""",
    "raw.subscriptions": """
        WITH terms AS (
          SELECT id, id * 4 + n AS i, created_at::DATE + (n * (150 + draw(id, 'term', 300)))::INTEGER AS starts
          FROM raw.accounts, range(3) r(n) WHERE id % 10 <> 0)
        SELECT id AS account_id, pick(i, 'plan', ['Starter', 'Starter', 'Team', 'Team', 'Scale']) AS plan,
          2 + draw(i, 'seats', 40) AS seats, pick(i, 'cycle', [1, 1, 2]) AS bill_cycle,
          (seats * CASE plan WHEN 'Starter' THEN 9 WHEN 'Team' THEN 15 ELSE 24 END
            * CASE bill_cycle WHEN 2 THEN 12 ELSE 1 END)::DECIMAL(10, 2) AS fee,
          starts AS valid_from,
          coalesce(lead(starts) OVER (PARTITION BY id ORDER BY starts) - 1,
                   CASE WHEN draw(id, 'churn', 6) = 0 AND starts + 120 < as_of() THEN starts + 119
                        ELSE DATE '9999-12-31' END) AS valid_to
        FROM terms WHERE starts < as_of() ORDER BY id, starts""",
    "raw.billing_docs": """
        WITH days AS (SELECT i, (i - 1) * 546 // 7000 AS n FROM range(1, 7001) r(i))
        SELECT i::INTEGER AS doc_no, customer(i, 'billed', n) AS party, pick(i, 'ledger', ['A', 'A', 'B']) AS ledger,
          pick(i, 'type', ['F2', 'F2', 'F2', 'F2', 'F2', 'F2', 'G2', 'F5']) AS doc_type, on_day(n) AS doc_dt,
          CASE WHEN doc_type = 'F2' AND draw(i, 'unpaid', 12) > 0 AND n + draw(i, 'paid', 55) < 546
               THEN on_day(n + draw(i, 'paid', 55)) END AS clr_dt,
          (5000 + draw(i, 'billed amount', 240000))::BIGINT AS val
        FROM days""",
    "raw.events": """
        WITH draws AS (SELECT i, draw(i, 'user', 3300) AS u FROM range(1, 30001) r(i))
        SELECT i AS id, (u + u // 11 + 1)::INTEGER AS user_id,
          pick(i, 'event', ['login', 'login', 'login', 'view_chart', 'view_chart', 'export', 'set_alert', 'share'])
            AS event_name,
          epoch_ms(moment(i, 366 + (i - 1) * 180 // 30000)) AS ts,
          pick(i, 'collector', ['c1', 'c1', 'c1', 'c2', 'c2', 'c2', 'c2', 'hb']) AS collector,
          json_merge_patch(
            json_object('plat', pick(i, 'platform', ['browser', 'browser', 'ios', 'droid'])),
            json_object('out_fmt', CASE WHEN event_name = 'export' THEN pick(i, 'format', ['csv', 'pdf', 'xlsx']) END)
          ) AS props
        FROM draws""",
    "ops.depots": """
        SELECT * FROM (VALUES (1, 'Reno', 'O'), (2, 'Dayton', 'T'), (3, 'Bremen', 'O'), (4, 'Leeds', 'T'),
                              (5, 'Lille', 'X')) v(id, city, kind)""",
    "ops.stock_daily": """
        WITH cells AS (
          SELECT n, d.id AS depot_id, p.id AS product_id, n * 1000 + d.id * 100 + p.id AS i
          FROM range(456, 546) r(n), ops.depots d, raw.products p)
        SELECT on_day(n) AS dt, depot_id, product_id, 60 + draw(i, 'hand', 400) AS on_hand,
          draw(i, 'reserved', 40) AS reserved, draw(i, 'held', 15) AS qc_hold, draw(i, 'inbound', 90) AS inbound
        FROM cells ORDER BY 1, 2, 3""",
    # An order leaves in up to three parcels. `ref` holds its order_no, and not its id.
    "ops.shipments": """
        WITH parcels AS (
          SELECT order_no, status, id * 4 + n AS i, placed_at::DATE + 1 + draw(id, 'pack', 3) AS sent
          FROM raw.orders, range(3) r(n)
          WHERE status IN (2, 3) AND src_sys <> 'zq1' AND n < pick(id, 'parcels', [1, 1, 1, 2, 3]))
        SELECT (row_number() OVER (ORDER BY i))::INTEGER AS id, order_no AS ref, 1 + draw(i, 'depot', 4) AS depot_id,
          pick(i, 'carrier', ['Swiftpost', 'Swiftpost', 'SWIFTPOST', 'Swift Post', 'Norline', 'Norline', 'NOR-LINE',
                              'Kestrel']) AS carrier,
          as_number(sent) AS ship_date,
          CASE WHEN status = 2 THEN -1 ELSE as_number(sent + 1 + draw(i, 'transit', 8)) END AS delivery_date,
          (6 + draw(i, 'freight', 3000) / 100)::DECIMAL(8, 2) AS freight,
          (draw(i, 'fuel', 400) / 100)::DECIMAL(8, 2) AS fuel_fee,
          (draw(i, 'duty', 900) / 100)::DECIMAL(8, 2) AS duty,
          (draw(i, 'insurance', 200) / 100)::DECIMAL(8, 2) AS insurance
        FROM parcels ORDER BY i""",
    "ops.tickets": """
        WITH days AS (SELECT i, (i - 1) * 546 // 6000 AS n FROM range(1, 6001) r(i))
        SELECT i::INTEGER AS id, (1 + customer(i, 'caller', n) * 7 % 1301)::INTEGER AS requester,
          moment(i, n) AS opened_at, pick(i, 'queue', ['t1', 't1', 't1', 't1', 't2', 't2', 'mon']) AS queue,
          pick(i, 'topic', ['billing', 'hardware', 'hardware', 'software', 'delivery']) AS topic,
          pick(i, 'priority', [1, 1, 2, 2, 2, 3, 3, 4]) AS priority, 3 + draw(i, 'reply', 420) AS first_reply_mins,
          pick(i, 'csat', [-1, -1, -1, 1, 2, 3, 4, 4, 5, 5]) AS csat
        FROM days""",
    "ops.devices": """
        SELECT 'SN' || (700000 + i) AS serial, 1 + draw(i, 'model', 60) AS product_id,
          (1 + customer(i, 'holder', 0) * 11 % 1409)::INTEGER AS holder,
          pick(i, 'state', ['A', 'L', 'L', 'L', 'D', 'R']) AS state, on_day(draw(i, 'sold', 540)) AS registered_on,
          json_object('fw_rev', pick(i, 'firmware', ['3.9', '4.1', '4.2', '4.2']),
                      'net', json_object('uplink', pick(i, 'radio', ['lora', 'wifi', 'wifi', 'lte-m']))) AS config
        FROM range(1, 8001) r(i)""",
    # The feed broke in the middle of March 2025.
    "ops.ad_spend": """
        SELECT on_day(n) AS spend_date, network, (40 + draw(n, network, 52000) / 100)::DECIMAL(8, 2) AS spend_usd,
          20 + draw(n, network || ' clicks', 600) AS clicks
        FROM range(437) r(n), (VALUES ('search'), ('social'), ('trade press')) v(network) ORDER BY 1, 2""",
    "main.orders_old": """
        SELECT id, account_id, placed_at, status, channel, subtotal, discount FROM raw.orders
        WHERE placed_at < DATE '2024-09-15'""",
    "main.tickets_bak": "SELECT * FROM ops.tickets WHERE opened_at < DATE '2025-02-10'",
}
