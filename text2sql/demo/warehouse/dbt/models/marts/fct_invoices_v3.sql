select
    doc_no as invoice_id,
    party as account_id,
    doc_type,
    doc_dt as issued_on,
    doc_dt + 30 as due_on,
    clr_dt as paid_on,
    val as amount,
    ledger
from {{ source('raw', 'billing_docs') }}
where ledger = 'A'
