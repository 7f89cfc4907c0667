"""Our graphs of SAM 2.1 against the model as Transformers runs it."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

from popout.errors import ModelError
from popout.networks.binding import IMAGENET_DEVIATION, IMAGENET_MEAN
from popout.networks.hardware import Hardware
from popout.networks.sam import Prompt, Role, Sam, load_sam
from popout.networks.sam_tensors import CANVAS, SIDE

PROMPTS = [Prompt(0.5, 0.25, Role.INSIDE), Prompt(0.1, 0.9, Role.OUTSIDE)]


@pytest.fixture(scope="module")
def photo():
    with Image.open(Path(__file__).parents[2] / "examples" / "coffee.jpg") as image:
        return np.array(image.resize((SIDE, SIDE)))


@pytest.fixture(scope="module")
def exact(sam_weights, photo):
    sam = Sam(sam_weights, Hardware(), int8=False)
    embedding = sam.embedding(photo)
    first = sam.masks(embedding, PROMPTS)
    return first, sam.masks(embedding, PROMPTS, first[1].log_odds)


def test_the_masks_are_those_of_transformers(sam_weights, photo, exact):
    if find_spec("transformers") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the extra `training`")
    import torch
    from transformers import Sam2Config, Sam2Model

    config = Sam2Config()
    config.prompt_encoder_config.image_size = SIDE
    config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
    model, tensors = Sam2Model(config).eval(), load_file(sam_weights)
    # The picture lies in the middle of the canvas.
    tensors |= {
        name: each * (SIDE / CANVAS)
        for name, each in tensors.items()
        if name.endswith("positional_embedding")
    }
    model.load_state_dict({name: torch.from_numpy(tensors[name]) for name in model.state_dict()})
    backbone, margin = model.vision_encoder.backbone, (CANVAS - SIDE) // 8
    positions = backbone._get_pos_embed((CANVAS // 4,) * 2)[:, margin:-margin, margin:-margin]
    backbone._get_pos_embed = lambda _: positions
    pixels = torch.from_numpy((photo - IMAGENET_MEAN) / IMAGENET_DEVIATION).permute(2, 0, 1)
    with torch.no_grad():
        given = {
            "image_embeddings": model.get_image_embeddings(pixels[None]),
            "input_points": torch.tensor([[[each[:2] for each in PROMPTS]]]) * SIDE - 0.5,
            "input_labels": torch.tensor([[[int(each.role) for each in PROMPTS]]]),
        }
        first = model(**given)
        second = model(**given, input_masks=first.pred_masks[0, :, :1])
    for ours, theirs in zip(exact, (first, second), strict=True):
        log_odds, scores = zip(*ours[1:], strict=True)
        np.testing.assert_allclose(log_odds, theirs.pred_masks[0, 0], atol=2e-3)
        np.testing.assert_allclose(scores, theirs.iou_scores[0, 0], atol=1e-4)


def test_int8_gives_nearly_the_same_masks(photo, exact):
    sam = load_sam(Hardware())
    masks = sam.masks(sam.embedding(photo), PROMPTS)
    rounded, true = (np.array([each.log_odds > 0 for each in four]) for four in (masks, exact[0]))
    assert np.mean(rounded != true) < 0.02


def test_other_weights_are_refused(tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_bytes(b"other")
    monkeypatch.setenv("POPOUT_SAM", str(tmp_path))
    with pytest.raises(ModelError, match="damaged, or not the weights of facebook/sam2"):
        load_sam(Hardware())
