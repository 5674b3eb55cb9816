select * from {{ source('app', 'riders') }}
