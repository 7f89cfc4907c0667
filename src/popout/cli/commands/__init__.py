"""A Typer function `command` in each module. Heavy modules are imported inside it."""
