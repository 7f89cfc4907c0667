"""Scores of saliency maps against masks."""

from popout.evaluation.maps import evaluate
from popout.evaluation.measures.scores import MapScores, score_map
from popout.evaluation.summary import Evaluation, summarise

__all__ = ["Evaluation", "MapScores", "evaluate", "score_map", "summarise"]
