select payment_id, order_id, amount, method, created, loaded_at
from {{ source('raw', 'payments') }}
