"""The panels: the base class, the registry, and a package for each group of the rail."""
