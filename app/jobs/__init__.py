"""Background jobs whose stale results never arrive."""
