"""All that an engine may use."""

from text2sql.db.database import TableStats
from text2sql.db.durations import interval
from text2sql.db.servers.alchemy import AlchemyDatabase
from text2sql.db.servers.listing import tables_from
from text2sql.db.servers.server import ServerDatabase
from text2sql.db.servers.session import DriverSession, Started, rows_of
from text2sql.sql.catalog import Column, ForeignKey, Table

__all__ = [
    "AlchemyDatabase",
    "Column",
    "DriverSession",
    "ForeignKey",
    "ServerDatabase",
    "Started",
    "Table",
    "TableStats",
    "interval",
    "rows_of",
    "tables_from",
]
