with months as (
    select range::date as month
    from range(date '2024-01-01', date '2025-06-01', interval 1 month)
)

select
    months.month,
    terms.plan,
    count(*) as accounts,
    sum(case when terms.bill_cycle = 2 then terms.fee / 12 else terms.fee end)::decimal(12, 2) as run_amt
from months
inner join {{ source('raw', 'subscriptions') }} as terms
    on last_day(months.month) between terms.valid_from and terms.valid_to
group by 1, 2
order by 1, 2
