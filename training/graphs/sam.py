"""SAM 2.1 for still pictures (Ravi et al. 2024): a Hiera encoder, and SAM's mask decoder.

A grid of cells is held as (batch, rows, columns, channels). The finer grids that the decoder
reads are nested instead, as (1, coarse cells, cells within each, channels), so that its
convolutions are plain linear maps.
"""

import onnx
from onnx import TensorProto

from popout.networks import hub
from popout.networks.sam_tensors import (
    MASKS,
    PERCEPTRON,
    SIDE,
    WIDTH,
    Block,
    blocks,
    decoder_layers,
    decoder_tensors,
    encoder_tensors,
)
from training.graphs.builder import Graph

CELLS = SIDE // 16
DECODER_HEADS = 8


def graphs() -> dict[str, onnx.ModelProto]:
    with hub.SAM.opened(hub.SAM.path()) as published:
        return {
            "sam-encoder-int8": _Encoder(encoder_tensors(published, int8=True)).built(),
            "sam-encoder-float32": _Encoder(encoder_tensors(published, int8=False)).built(),
            "sam-decoder": _Decoder(decoder_tensors(published)).built(),
        }


class _Grids(Graph):
    def rearranged(self, x: str, split: list[int], order: list[int], shape: list[int]) -> str:
        transposed = self.apply("Transpose", self.apply("Reshape", x, split), perm=order)
        return self.apply("Reshape", transposed, shape)

    def nested(self, x: str, levels: int, width: int) -> str:
        """A grid that is 2 ** `levels` times as fine as the decoder's."""
        axis = [CELLS, *[2] * levels]
        order = [index + len(axis) * half for index in range(len(axis)) for half in (0, 1)]
        shape = [1, CELLS**2, 4**levels, width]
        return self.rearranged(x, [*axis, *axis, width], [*order, len(order)], shape)


class _Encoder(_Grids):
    def built(self) -> onnx.ModelProto:
        """From `picture`, RGB bytes, to the features at strides of 4, 8 and 16."""
        x = self.apply("Transpose", "picture", perm=[0, 3, 1, 2])
        x = self.apply("Sub", self.apply("Cast", x, to=TensorProto.FLOAT), "mean")
        x = self.apply("Conv", x, "patches", strides=[4, 4], pads=[3] * 4)
        x = self.apply("Add", self.apply("Transpose", x, perm=[0, 2, 3, 1]), "positions")
        stages = {}
        for index, block in enumerate(blocks()):
            x = stages[block.stage] = self._block(x, index, block)
        finest, fine, coarse, coarsest = (self.linear(x, f"neck{at}") for at, x in stages.items())
        half = CELLS // 2
        merged = self.apply(
            "Add",
            self.apply("Reshape", coarse, [half, 2, half, 2, WIDTH]),
            self.apply("Reshape", coarsest, [half, 1, half, 1, WIDTH]),
        )
        outputs = [
            self.nested(finest, 2, WIDTH // 8),
            self.nested(fine, 1, WIDTH // 4),
            self.apply("Reshape", merged, [1, CELLS**2, WIDTH]),
        ]
        return self.model("encoder", {"picture": (TensorProto.UINT8, [1, SIDE, SIDE, 3])}, outputs)

    def _block(self, x: str, index: int, block: Block) -> str:
        side = SIDE // 4 >> (block.stage - block.pools)
        standard = self.standardise(x, f"unit_gain{block.width >> block.pools}")
        if block.pools:
            x = self._pooled(self.linear(standard, f"{index}.shortcut"), side, block.width)
        gathered = self._attention(self.linear(standard, f"{index}.qkv"), index, block, side)
        x = self.apply("Add", x, self.linear(gathered, f"{index}.attended"))
        hidden = self.linear(self.standardise(x, f"unit_gain{block.width}"), f"{index}.widen")
        return self.apply("Add", x, self.linear(self.gelu(hidden), f"{index}.narrow"))

    def _attention(self, qkv: str, index: int, block: Block, side: int) -> str:
        """Within windows, to whose size the grid is padded. A block that pools, pools queries."""
        window, width = block.window or side, block.width
        count, padding = -(-side // window), -side % window
        if padding:
            qkv = self.apply("Pad", qkv, [0, 0, 0, 0, 0, padding, padding, 0])
        swap = [0, 2, 1, 3]
        qkv = self.rearranged(qkv, [count, window, count, -1], swap, [count**2, window**2, -1])
        queries, keys, values = self.several(3, "Split", qkv, axis=2)
        if block.pools:
            queries = self._pooled(queries, window, width)
            side, window = side // 2, window // 2
            queries = self.apply("Reshape", queries, [count**2, window**2, width])
        x = self.attention(queries, keys, values, f"{index}.late_bias", heads=1 << block.stage)
        x = self.rearranged(x, [count, count, window, -1], swap, [1, *[count * window] * 2, width])
        return self.apply("Slice", x, [0, 0], [side, side], [1, 2]) if padding else x

    def _pooled(self, x: str, side: int, width: int) -> str:
        """The greatest of each 2x2 cells."""
        for pairs in ([-1, 2, side * width], [-1, 2, width]):
            x = self.apply("ReduceMax", self.apply("Reshape", x, pairs), axes=[1])
        return self.apply("Reshape", x, [-1, side // 2, side // 2, width])


class _Decoder(_Grids):
    def built(self) -> onnx.ModelProto:
        """From the encoder's features, encoded points and perhaps a mask, to masks and scores."""
        cells = self.apply("Add", "stride16", self._mask_embedding())
        tokens = self._prompts = self.apply("Concat", "output_tokens", "points", axis=1)
        for index, layer in enumerate(decoder_layers()):
            tokens, cells = self._two_way_layer(tokens, cells, layer, first=index == 0)
        name = "mask_decoder.transformer"
        tokens = self._tokens_read(tokens, cells, f"{name}.final_attn_token_to_image")
        tokens = self._norm(tokens, f"{name}.layer_norm_final_attn")
        # The first token tells whether there is an object, which only video needs.
        scores = self.apply("Sigmoid", self._head(tokens, 1, "iou_prediction_head"))
        filters = [
            self._head(tokens, 2 + mask, f"output_hypernetworks_mlps.{mask}")
            for mask in range(MASKS)
        ]
        filters = self.apply("Transpose", self.apply("Concat", *filters, axis=1), perm=[0, 2, 1])
        masks = self.rearranged(
            self.apply("MatMul", self._upscaled(cells), filters),
            [CELLS, CELLS, 2, 2, 2, 2, MASKS],
            [6, 0, 2, 4, 1, 3, 5],
            [MASKS, 4 * CELLS, 4 * CELLS],
        )
        inputs = {
            "stride4": (TensorProto.FLOAT, [1, CELLS**2, 16, WIDTH // 8]),
            "stride8": (TensorProto.FLOAT, [1, CELLS**2, 4, WIDTH // 4]),
            "stride16": (TensorProto.FLOAT, [1, CELLS**2, WIDTH]),
            "points": (TensorProto.FLOAT, [1, "N", WIDTH]),
            "mask": (TensorProto.FLOAT, [4 * CELLS, 4 * CELLS]),
            "has_mask": (TensorProto.BOOL, []),
        }
        return self.model("decoder", inputs, [masks, scores])

    def _mask_embedding(self) -> str:
        name, x = "prompt_encoder.mask_embed", self.nested("mask", 2, 1)
        for number, shape in ((1, [1, 4 * CELLS**2, -1]), (2, [1, CELLS**2, -1])):
            x = self.linear(self.apply("Reshape", x, shape), f"{name}.conv{number}")
            x = self.gelu(self._norm(x, f"{name}.layer_norm{number}", 1e-6))
        return self.apply("Where", "has_mask", self.linear(x, f"{name}.conv3"), "no_mask")

    def _two_way_layer(self, tokens: str, cells: str, name: str, first: bool) -> tuple[str, str]:
        if first:
            tokens = self._attend(tokens, tokens, tokens, f"{name}.self_attn")
        else:
            placed = self.apply("Add", tokens, self._prompts)
            gathered = self._attend(placed, placed, tokens, f"{name}.self_attn")
            tokens = self.apply("Add", tokens, gathered)
        tokens = self._norm(tokens, f"{name}.layer_norm1")
        tokens = self._tokens_read(tokens, cells, f"{name}.cross_attn_token_to_image")
        tokens = self._norm(tokens, f"{name}.layer_norm2")
        hidden = self.apply("Relu", self.linear(tokens, f"{name}.mlp.proj_in"))
        tokens = self.apply("Add", tokens, self.linear(hidden, f"{name}.mlp.proj_out"))
        tokens = self._norm(tokens, f"{name}.layer_norm3")
        placed_tokens, placed_cells = self._placed(tokens, cells)
        read = self._attend(
            placed_cells, placed_tokens, tokens, f"{name}.cross_attn_image_to_token"
        )
        return tokens, self._norm(self.apply("Add", cells, read), f"{name}.layer_norm4")

    def _placed(self, tokens: str, cells: str) -> tuple[str, str]:
        return self.apply("Add", tokens, self._prompts), self.apply("Add", cells, "positions")

    def _tokens_read(self, tokens: str, cells: str, name: str) -> str:
        return self.apply("Add", tokens, self._attend(*self._placed(tokens, cells), cells, name))

    def _attend(self, queries: str, keys: str, values: str, name: str) -> str:
        inputs = zip("qkv", (queries, keys, values), strict=True)
        projected = (self.linear(x, f"{name}.{part}_proj") for part, x in inputs)
        return self.linear(self.attention(*projected, heads=DECODER_HEADS), f"{name}.o_proj")

    def _upscaled(self, cells: str) -> str:
        x = self.linear(cells, "mask_decoder.upscale_conv1")
        x = self.apply("Add", self.apply("Reshape", x, [1, -1, 4, WIDTH // 4]), "stride8")
        x = self.gelu(self._norm(x, "mask_decoder.upscale_layer_norm", 1e-6))
        x = self.linear(x, "mask_decoder.upscale_conv2")
        x = self.apply("Add", self.apply("Reshape", x, [1, -1, 16, WIDTH // 8]), "stride4")
        return self.apply("Reshape", self.gelu(x), [1, -1, WIDTH // 8])

    def _head(self, tokens: str, index: int, name: str) -> str:
        x = self.apply("Slice", tokens, [index], [index + 1], [1])
        for part in PERCEPTRON[:-1]:
            x = self.apply("Relu", self.linear(x, f"mask_decoder.{name}.{part}"))
        return self.linear(x, f"mask_decoder.{name}.{PERCEPTRON[-1]}")

    def _norm(self, x: str, name: str, epsilon: float = 1e-5) -> str:
        return self.apply("LayerNormalization", x, f"{name}.gain", f"{name}.shift", epsilon=epsilon)
