select dock, state, sum(cents) as cents from {{ ref('rentals') }} group by all
