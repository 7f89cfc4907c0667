"""Scores of saliency maps against masks."""

from popout.evaluation.scores import MapScores, score_map
from popout.evaluation.summary import Evaluation, summarise

__all__ = ["Evaluation", "MapScores", "score_map", "summarise"]
