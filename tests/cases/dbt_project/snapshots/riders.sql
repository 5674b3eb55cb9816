{% snapshot rider_history %}
{{ config(target_schema=var('history'), unique_key='id', strategy='check', check_cols='all') }}
select * from {{ source('app', 'riders') }}
{% endsnapshot %}
