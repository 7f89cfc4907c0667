"""The scores of every map so far, so that an interrupted run goes on where it stopped."""

import json
import sqlite3
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from popout.evaluation import MapScores

_CURVES = ("precision", "recall", "f", "e")


class Store:
    """Scores by the key of a run and the name of a photo. It only ever adds."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(folder / "scores.sqlite", timeout=60)
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS scores"
            " (run, photo, measures, curves, empty_mask, PRIMARY KEY (run, photo))"
        )

    def has(self, key: str, photo: str) -> bool:
        return self._row(key, photo) is not None

    def get(self, key: str, photo: str) -> MapScores:
        row = self._row(key, photo)
        if row is None:
            raise KeyError((key, photo))
        measures, packed, empty_mask = row
        curves = np.frombuffer(packed, "<f4").astype(np.float64).reshape(len(_CURVES), -1)
        named = dict(zip(_CURVES, curves, strict=True))
        return MapScores(json.loads(measures), named, bool(empty_mask))

    def measures_of(self, photo: str) -> dict[str, dict[str, float]]:
        """By the key of every run that has scored it."""
        rows = self._database.execute("SELECT run, measures FROM scores WHERE photo = ?", (photo,))
        return {key: json.loads(measures) for key, measures in rows}

    def add(self, photo: str, scores: Mapping[str, MapScores]) -> None:
        rows = [
            (key, photo, json.dumps(one.measures), _packed(one), one.empty_mask)
            for key, one in scores.items()
        ]
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO scores VALUES (?, ?, ?, ?, ?)", rows)

    def close(self) -> None:
        self._database.close()

    def _row(self, key: str, photo: str) -> tuple[str, bytes, int] | None:
        query = "SELECT measures, curves, empty_mask FROM scores WHERE run = ? AND photo = ?"
        return self._database.execute(query, (key, photo)).fetchone()


def _packed(scores: MapScores) -> bytes:
    return np.array([scores.curves[name] for name in _CURVES], "<f4").tobytes()
