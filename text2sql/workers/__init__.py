"""Flows on Celery workers, over Redis."""
