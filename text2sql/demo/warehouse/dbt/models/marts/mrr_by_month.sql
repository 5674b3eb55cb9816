with months as (
    select range::date as month
    from range(date '2024-01-01', date '2025-06-01', interval 1 month)
)

select months.month, terms.plan, sum(terms.fee)::decimal(12, 2) as mrr
from months
inner join {{ source('raw', 'subscriptions') }} as terms
    on last_day(months.month) between terms.valid_from and terms.valid_to
group by 1, 2
order by 1, 2
