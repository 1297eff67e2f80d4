"""Panels as image files and handouts, rendered on screen or offscreen."""
