select id as rental_id, rider_id, dock, state, cents from {{ source('app', 'rentals') }}
