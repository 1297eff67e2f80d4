"""General helpers: arrays, caching, memory, threads and user directories."""
