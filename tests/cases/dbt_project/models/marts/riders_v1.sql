select id as rider_id, name from {{ ref('stg_riders') }}
