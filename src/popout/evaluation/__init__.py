"""Scores of saliency maps against masks."""

from popout.evaluation.run import evaluate
from popout.evaluation.scores import MapScores, score_map
from popout.evaluation.summary import Evaluation, summarise

__all__ = ["Evaluation", "MapScores", "evaluate", "score_map", "summarise"]
