"""Saved runs. SQLAlchemy is imported only once the store is opened."""
