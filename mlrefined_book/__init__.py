"""The book's tooling: building, handouts, checks, grading, slides and the `mlrefined` command."""
