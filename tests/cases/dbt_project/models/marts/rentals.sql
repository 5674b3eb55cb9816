{{ config(alias='fct_rentals', post_hook=["select 1"]) }}
{# {{ config(alias='not_this') }} #}
select * from {{ ref('stg_rentals') }}
