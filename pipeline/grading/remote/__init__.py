"""Runs jobs on other machines, through Celery and a Valkey or Redis broker."""
