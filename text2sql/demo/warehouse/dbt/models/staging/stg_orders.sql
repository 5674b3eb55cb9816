select
    id as order_id,
    order_no,
    account_id,
    placed_at,
    status,
    channel,
    src_sys,
    promo_code,
    subtotal,
    discount,
    tax,
    shipping
from {{ source('raw', 'orders') }}
