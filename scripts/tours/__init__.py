"""The scripts of the guided tours: for each key of `TOURS`, a module that defines `generate_steps`."""
