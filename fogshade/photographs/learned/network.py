"""A small U-Net that weighs the evidence at each pixel.

It says how far to trust the sensor's depth and the model's, and how strongly each pixel is tied to its
neighbours. The result is a weighted mean of the two, so the picture's texture is not copied into it.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .evidence import Evidence
from .smoothing import weighted_mean

_INPUTS = 16  # channels
_WIDTHS = 16, 32, 40, 48, 48  # channels at a half of the picture's size, a quarter, and so on
_PER_PIXEL = 16  # channels at its full size
_EDGE = 0.15  # a colour difference, summed over the channels, that weakens a tie by a factor e
_MOST_LOG = 7  # of a weight or a tie, so that float32 can solve for the mean


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(nn.Conv2d(finer, width, 2, stride=2), nn.ReLU(), _Residual(width))
            for finer, width in zip((_INPUTS, *_WIDTHS[:-1]), _WIDTHS, strict=True)
        )
        self.bottom = nn.Sequential(_Residual(_WIDTHS[-1]), _Residual(_WIDTHS[-1]))
        self.narrow = nn.ModuleList(map(nn.Conv2d, _WIDTHS[1:], _WIDTHS[:-1], [1] * 4))
        self.up = nn.ModuleList(_Residual(width) for width in _WIDTHS[:-1])
        self.correction = nn.Conv2d(_WIDTHS[2], 1, 1)
        self.own = nn.Conv2d(_INPUTS, _PER_PIXEL, 1)
        self.outputs = nn.Conv2d(_PER_PIXEL, 4, 1)
        for each in (*self.correction.parameters(), *self.outputs.parameters()):
            nn.init.zeros_(each)

    def forward(self, maps: Tensor) -> Tensor:
        """The log depth, from a batch of stacked `Evidence`."""
        rows, columns = maps.shape[-2:]
        coarsest = 2 ** len(_WIDTHS)
        padded = functional.pad(maps, (0, -columns % coarsest, 0, -rows % coarsest), "replicate")
        evidence = Evidence(*padded.unbind(1))
        edge_across, edge_down = (_step(padded[:, :3], along).abs().sum(dim=1) / _EDGE for along in (-1, -2))
        correction, outputs = self._u_net(_inputs(evidence, edge_across, edge_down))
        model_trust, sensor_trust, tie_across, tie_down = outputs.unbind(1)

        # Each output adjusts a plain rule, which is what the network follows before it is fitted.
        model_weights = _bounded_exp(model_trust - 2)
        sensor_weights = _bounded_exp(sensor_trust - 5 + 4 * evidence.support + 2 * evidence.places)
        across = _bounded_exp(tie_across + 3 - edge_across.clamp(max=4))
        down = _bounded_exp(tie_down + 3 - edge_down.clamp(max=4))

        sums = model_weights * (evidence.predicted + correction) + sensor_weights * evidence.measured
        return weighted_mean(sums, model_weights + sensor_weights, across, down)[:, :rows, :columns]

    def _u_net(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """A smooth correction of the model's depth, and four outputs for each pixel."""
        levels: list[Tensor] = []
        for layer in self.down:
            levels.append(layer(levels[-1] if levels else inputs))
        levels[-1] = self.bottom(levels[-1])
        for level in reversed(range(len(self.up))):
            from_below = _enlarged(self.narrow[level](levels[level + 1]), 2)
            levels[level] = self.up[level](levels[level] + from_below)
        correction = _enlarged(self.correction(levels[2]).float(), 8)[:, 0]
        outputs = self.outputs(functional.relu(self.own(inputs) + _enlarged(levels[0], 2)))
        return correction / 4, 2 * outputs.float().contiguous()


class _Residual(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(
            nn.Conv2d(width, width, 3, padding=1), nn.ReLU(), nn.Conv2d(width, width, 3, padding=1)
        )

    def forward(self, values: Tensor) -> Tensor:
        return values + super().forward(values)


def _inputs(evidence: Evidence[Tensor], *edges: Tensor) -> Tensor:
    """The evidence as channels that each vary by about 1."""
    brightness = (evidence.red + evidence.green + evidence.blue) / 3
    misfit = evidence.measured - evidence.predicted
    channels = [
        4 * brightness - 2,
        8 * (evidence.red - evidence.green),
        8 * (evidence.blue - evidence.green),
        *(torch.log1p(4 * edge) - 1 for edge in edges),
        evidence.sky_logit.clamp(-12, 12) / 4,
        2 * evidence.sky_logit.sigmoid(),
        (3 * brightness + 0.1).log(),  # it shows edges in the shade
        3 * evidence.sky,
        evidence.predicted.clamp(-3, 3),
        2 * misfit.tanh(),
        (6 * misfit).tanh(),
        *(2 * (12 * _step(evidence.measured, along)).tanh() for along in (-1, -2)),
        2 * evidence.places,
        2 * evidence.support - 1,
    ]
    return torch.stack(channels, dim=1).contiguous(memory_format=torch.channels_last)


def _step(values: Tensor, along: int) -> Tensor:
    """To the next pixel, and 0 from the last."""
    return values.diff(dim=along, append=values.narrow(along, -1, 1))


def _enlarged(values: Tensor, times: int) -> Tensor:
    return functional.interpolate(values, scale_factor=times, mode="bilinear")


def _bounded_exp(values: Tensor) -> Tensor:
    return (_MOST_LOG * (values / _MOST_LOG).tanh()).exp()
