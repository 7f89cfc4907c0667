"""Scores as tables, plots and a page. Only `plots` and `page` need the extra `report`."""
