"""Handouts, graded courses and slides."""
