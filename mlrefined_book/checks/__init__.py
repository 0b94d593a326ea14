"""Marking an answer to an exercise. Each chapter's checks are in chapters/exercises/checks."""
