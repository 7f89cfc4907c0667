"""Running one piece of work on many files: plan jobs, run them on an executor, resume."""
