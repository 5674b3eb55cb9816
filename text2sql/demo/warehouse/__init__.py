"""The untidy warehouse of Brindlewick, a made-up firm that sells sensors and a subscription to businesses.

It comes with a dbt project, a query log and 80 model-labelled questions, half of them held out. Most questions rest
on a fact that the CREATE statements do not show, but that the data, the dbt project or the log does.
"""
