{{ config(alias='account_health') }}

with activity as (
    select
        account_id,
        date_diff('day', max(placed_at)::date, date '2025-06-30') as idle_days
    from {{ ref('stg_orders') }}
    where status = 3
    group by account_id
)

select
    accounts.id as account_id,
    accounts.name as account_name,
    accounts.industry,
    least(100, activity.idle_days // 2)::integer as score,
    case when score >= 60 then 'B' when score >= 25 then 'C' else 'A' end as band
from {{ source('raw', 'accounts') }} as accounts
inner join activity on activity.account_id = accounts.id
order by account_id
