"""Fit the default refiner's models, each on what the earlier ones give, and write them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from popout.arrays import FloatArray
from popout.features.histograms import region_means
from popout.features.perceptrons import Perceptrons
from popout.refinement.beliefs import (
    ROUNDS,
    belief_cues,
    message_passing,
    model_name,
    region_levels,
)
from popout.refinement.decidedness import trust
from popout.refinement.graph import SHRINK, Graph, photo_graph, surroundings
from popout.refinement.local import SHIPPED, TERMS, LocalRefiner, StretchedPrior
from training import duts
from training.sample_priors import Sample, good_maps, scenes
from training.scenes.drawing import Random

SEED = 0
PAIR_STRIDE = 2
PIXEL_STRIDE = 5
"""Of the pairs, every so many are kept from the regions' models, to weigh the terms on."""
STATE, MESSAGE, HIDDEN = 32, 8, 48
SCENES_PER_BATCH = 3
EDGE_EPOCHS, BELIEF_EPOCHS, TERM_EPOCHS = 6, 5, 200
PIXELS = 500
LEAST_STEPS = 60
BETA_SQUARED = 0.3
TRUSTED = ("clean", "network")

Arrays = dict[str, Tensor]


@dataclass(frozen=True)
class Example:
    """A scene by its regions. The arrays have a row for each of its priors."""

    graph: Graph
    is_photo: bool
    levels: FloatArray
    summaries: FloatArray
    shares: FloatArray


def examples(pairs: list[duts.Pair]) -> list[Example]:
    found = []
    for source, scene, samples in scenes(pairs, SEED):
        graph = photo_graph(scene, LocalRefiner.regions)
        priors = [StretchedPrior.of(scene, sample.prior) for sample in samples]
        masks = [sample.mask[::SHRINK, ::SHRINK] for sample in samples]
        levels = np.stack([region_levels(graph.regions, prior.sampled) for prior in priors])
        shares = np.stack([region_means(graph.regions.labels, mask) for mask in masks])
        summaries = np.stack([prior.cues for prior in priors])
        found.append(Example(graph, isinstance(source, duts.Pair), levels, summaries, shares))
    return found


def _layer(inputs: int, outputs: int, gain: float = 1) -> Tensor:
    weights = torch.randn(inputs + 1, outputs) * gain / inputs**0.5
    weights[-1] = 0
    return weights.requires_grad_()


def _perceptron(name: str, inputs: int, outputs: int, hidden: int = HIDDEN) -> Arrays:
    return {
        f"{name}.hidden": _layer(inputs, hidden),
        f"{name}.output": _layer(hidden, outputs, 0.3),
    }


def _standardising(name: str, cues: Tensor, outputs: int, hidden: int = HIDDEN) -> Arrays:
    """A perceptron that standardises rows like these."""
    scales = {f"{name}.mean": cues.mean(0), f"{name}.spread": cues.std(0) + 1e-2}
    return _perceptron(name, cues.shape[1], outputs, hidden) | scales


def _fitted(
    arrays: Arrays,
    loss_of: Callable[[Perceptrons, Sequence[int]], Tensor],
    batches: Sequence[Sequence[int]],
    rate: float,
) -> dict[str, FloatArray]:
    learning = [array for array in arrays.values() if array.requires_grad]
    optimiser = torch.optim.AdamW(learning, rate, weight_decay=0.05, fused=True)
    steps = max(len(batches), LEAST_STEPS)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=steps, pct_start=0.1, anneal_strategy="linear"
    )
    models, losses = Perceptrons(arrays, torch.matmul), []
    for step in range(steps):
        loss = loss_of(models, batches[step % len(batches)])
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learning, 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
    fifths = " ".join(f"{part.mean():.4f}" for part in np.array_split(np.array(losses), 5))
    print(f"{next(iter(arrays)).partition('.')[0]}: loss {fifths}", flush=True)
    return {name: array.detach().numpy() for name, array in arrays.items()}


def _batches(
    random: Random, groups: Iterable[Sequence[int]], size: int, epochs: int
) -> list[Sequence[int]]:
    """Shuffled, and each from one of the groups."""
    batches = [
        part
        for group in groups
        for part in np.array_split(
            np.concatenate([random.permutation(group) for _ in range(epochs)]),
            -(-len(group) * epochs // size),
        )
    ]
    return [batches[index] for index in random.permutation(len(batches))]


def _soft_f(chances: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    hits, found, meant = ((part * weights).sum(-1) for part in (chances * truth, chances, truth))
    return (1 + BETA_SQUARED) * hits / (BETA_SQUARED * meant + found + 1e-6)


def labelled_edges(some: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """The cues of edges in real photos, and how far each crosses the subject's outline."""
    photos = [(one.graph, one.shares[0]) for one in some if one.is_photo]
    cues = np.concatenate([graph.edge_cues for graph, _ in photos])
    crossed = [abs(share[g.regions.first] - share[g.regions.second]) for g, share in photos]
    return torch.from_numpy(cues), torch.from_numpy(np.concatenate(crossed))


def fit_edges(random: Random, some: Sequence[Example]) -> dict[str, FloatArray]:
    cues, crossed = labelled_edges(some)

    def loss_of(models: Perceptrons, batch: Sequence[int]) -> Tensor:
        log_odds = models("edges", cues[batch])[:, 0]
        return functional.binary_cross_entropy_with_logits(log_odds, crossed[batch])

    batches = _batches(random, [range(len(cues))], 1024, EDGE_EPOCHS)
    return _fitted(_standardising("edges", cues[::7], 1), loss_of, batches, 1e-2)


def _gathered(pooling: Tensor, states: Tensor, messages: Tensor) -> Tensor:
    """As in `region_log_odds`, for (scenes, priors, regions, channels)."""
    pooled = torch.einsum("swij,spjm->spiwm", pooling, messages).flatten(3)
    return torch.cat([states, pooled, messages - messages.amax(2, keepdim=True)], 3)


def fit_beliefs(
    some: Sequence[Example], edges: Perceptrons, geodesic: bool
) -> dict[str, FloatArray]:
    # With and without geodesics, the network starts alike and sees the same batches.
    torch.manual_seed(SEED)
    random, name = np.random.default_rng(SEED), model_name(geodesic)
    rows, by_count = [], defaultdict(list)
    for index, one in enumerate(some):
        around = surroundings(one.graph, edges, geodesic, LocalRefiner.geodesic_sigma)
        cues = np.stack([*map(partial(belief_cues, around), one.levels, one.summaries)])
        areas = one.graph.regions.areas[None] / one.graph.regions.areas.sum()
        large = [torch.from_numpy(part).half() for part in (cues, around.pooling)]
        rows.append([*large, torch.from_numpy(one.shares), torch.from_numpy(areas)])
        by_count[len(one.graph.regions)].append(index)

    seen = torch.cat([row[0].flatten(0, 1)[::20] for row in rows]).float()
    arrays = _standardising(f"{name}.start", seen, STATE)
    arrays |= _perceptron(f"{name}.belief", STATE, 1, 16)
    for step in range(ROUNDS):
        arrays[f"{name}.send{step}"] = _layer(STATE, MESSAGE)
        heard = (len(around.pooling) + 1) * MESSAGE
        arrays |= _perceptron(f"{name}.update{step}", STATE + heard, STATE)

    def loss_of(models: Perceptrons, batch: Sequence[int]) -> Tensor:
        parts = zip(*(rows[index] for index in batch), strict=True)
        cues, pooling, shares, areas = (torch.stack(part).float() for part in parts)
        log_odds = message_passing(models, name, cues, partial(_gathered, pooling))
        entropy = functional.binary_cross_entropy_with_logits(log_odds, shares, reduction="none")
        # A small subject matters as much as a large one.
        size = (shares * areas).sum(2).clamp(min=0.02).sqrt()
        overlap = _soft_f(log_odds.sigmoid(), shares, areas)
        return ((entropy * areas).sum(2) / size + 0.5 * (1 - overlap)).mean()

    batches = _batches(random, by_count.values(), SCENES_PER_BATCH, BELIEF_EPOCHS)
    return _fitted(arrays, loss_of, batches, 5e-3)


def _drawn_pixels(random: Random, sample: Sample) -> tuple[np.ndarray, FloatArray]:
    """More often from the subject and from the prior's errors, with weights that undo this."""
    mask = sample.mask.ravel()
    error = np.abs(sample.prior.ravel() - mask) + 1e-6
    chances = (1 / len(mask) + mask / np.float32(mask.sum()) + error / error.sum()) / 3
    bounds = chances.cumsum(dtype=float)
    places = np.searchsorted(bounds, (np.arange(PIXELS) + random.random()) / PIXELS * bounds[-1])
    return places, 1 / (chances[places] * PIXELS * len(mask))


def pixel_rows(random: Random, pairs: list[duts.Pair], models: Perceptrons) -> list[Tensor]:
    """For each prior, what `fit_terms` needs. Both sides of the ablation share these models."""
    rows, units = [], np.eye(len(TERMS), dtype=np.float32)
    for index, (_, scene, samples) in enumerate(scenes(pairs, SEED + 1)):
        for sample in samples:
            prior = StretchedPrior.of(scene, sample.prior)
            evidence = LocalRefiner(geodesic=bool(index % 2)).evidence(scene, prior, models)
            places, weights = _drawn_pixels(random, sample)
            terms = np.stack([evidence.log_odds(unit).take(places) for unit in units])
            planes = prior.levels / np.float32(255), sample.mask
            pixels = np.stack([*(plane.take(places) for plane in planes), weights])
            rows.append([prior.cues, evidence.cues, terms, pixels, sample.kind in TRUSTED])
    return [torch.from_numpy(np.stack(part)).float() for part in zip(*rows, strict=True)]


def fit_terms(
    random: Random, pairs: list[duts.Pair], rows: Sequence[Tensor]
) -> dict[str, FloatArray]:
    arrays = _standardising("terms", rows[1], len(TERMS), 24) | _standardising("trust", rows[0], 1)
    maps = good_maps(random, pairs)
    good = torch.from_numpy(np.stack([StretchedPrior.of(*one).cues for one in maps]))

    def shortfall(models: Perceptrons, summaries: Tensor) -> Tensor:
        """A good map must be trusted with a margin, whatever the photo could have added."""
        return (1.5 - models("trust", summaries)[:, 0]).relu()

    def loss_of(models: Perceptrons, batch: Sequence[int]) -> Tensor:
        summaries, cues, terms, pixels, is_good = (part[batch] for part in rows)
        prior, truth, weights = pixels.unbind(1)
        posterior = (models("terms", cues)[:, None] @ terms)[:, 0].sigmoid()
        result = torch.lerp(posterior, prior, trust(models, summaries))
        error = ((result - truth) ** 2 * weights).sum(1) / (truth * weights).sum(1).clamp(min=0.02)
        # The root makes harm to a good map count as much as help to a poor one.
        loss = (1.01 - _soft_f(result, truth, weights) + error).sqrt()
        loss = loss + 3 * shortfall(models, summaries) * is_good
        return loss.mean() + shortfall(models, good).mean()

    batches = _batches(random, [range(len(rows[0]))], 128, TERM_EPOCHS)
    return _fitted(arrays, loss_of, batches, 1e-2)


def main() -> None:
    arguments = duts.parser(__doc__, stride=PAIR_STRIDE, output=SHIPPED).parse_args()
    torch.manual_seed(SEED)
    torch.set_flush_denormal(True)
    random, pairs = np.random.default_rng(SEED), duts.split(arguments.duts)[0][:: arguments.stride]
    some = examples([pair for index, pair in enumerate(pairs) if index % PIXEL_STRIDE])
    arrays = fit_edges(random, some)
    for geodesic in (True, False):
        arrays |= fit_beliefs(some, Perceptrons(arrays), geodesic)
    rest = pairs[::PIXEL_STRIDE]
    arrays |= fit_terms(random, rest, pixel_rows(random, rest, Perceptrons(arrays)))
    np.savez(arguments.output, allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
