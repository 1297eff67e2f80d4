"""The stored state of each panel, in a module for each group of the rail."""
