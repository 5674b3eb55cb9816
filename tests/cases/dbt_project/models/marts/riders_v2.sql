select id as rider_id, name, email from {{ ref('stg_riders') }}
