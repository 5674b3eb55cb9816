"""Databases behind a server, through SQLAlchemy."""
