"""Whole pictures from the GPU against the reference."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from strategies import fogs

from fogshade import Camera, Fog, Mesh, reference
from fogshade.testing import verification
from fogshade.testing.verification import CAMERA, interior, probe_surfaces

FOG = Fog.exp2(0.07, color=(0.6, 0.7, 0.8), distance="radial")


def levels_apart(renderer, meshes, fog, camera=CAMERA, **options):
    """The worst difference away from the edges between meshes, which must be numbered in color_indices."""
    labelled = meshes
    if options.get("samples", 1) > 1:
        # A driver may shade anywhere in the covered part of a pixel, so a quad's diagonal is an edge too.
        labelled = [replace(m, flat=True, color_indices=m.color_indices * 10 + np.arange(4)) for m in meshes]
    inside = interior(np.rint(reference.render(labelled, camera, Fog("off"), output="index")))
    assert inside.mean() > 0.3
    ours, right = (render(meshes, camera, fog, **options) for render in (renderer.render, reference.render))
    return np.abs(ours.astype(int) - right)[inside].max()


def placed(scale, shift):
    return np.array(
        [[scale[0], 0.3, 0, shift[0]], [0, scale[1], 0, shift[1]], [0.4, 0, scale[2], shift[2]], [0, 0, 0, 1]]
    )


@pytest.mark.linux
def test_verify_passes_every_mode_hint_and_distance(cli):
    status, table, _ = cli("verify")
    assert status == 0, table
    assert table.count("  ok") == len(list(verification.probe_fogs())) + 7
    assert "0.1769  ok; the driver" in table, "no driver draws radial fog on a large quad exactly"


def test_verify_fails_when_a_curve_is_wrong(cli, monkeypatch):
    monkeypatch.setattr(verification, "probe_fogs", lambda: [(("exp2", "nicest", "planar"), Fog.exp2(0.08))])
    monkeypatch.setattr(reference.equations, "curve", lambda fog, d: np.exp2(-((fog.density * d) ** 2)))
    status, table, _ = cli("verify")
    assert status == 1
    assert "FAILED" in table


@given(fogs)
def test_any_fog_gives_the_references_picture(renderer, fog):
    # A sharp ramp turns the rasteriser's snapping to 1/256 of a pixel into whole levels.
    fog = replace(fog, end=fog.start + 5) if abs(fog.end - fog.start) < 5 else fog
    # With an even height no pixel looks exactly at the horizon, where the sky's factor jumps.
    camera = Camera.perspective((192, 128), (1, 2, 3), (0, 2, -8), fov_y=60, near=1, far=60)
    assert levels_apart(renderer, probe_surfaces(), fog, camera, sky=(0.1, 0.4, 0.9)) <= 1


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("hint", ["nicest", "fastest"])
def test_lit_textured_instances(renderer, hint, samples):
    random = np.random.default_rng(1)
    card = Mesh(
        [(-2, 2, 0), (2, 2, 0), (-2, -2, 0), (2, -2, 0)],
        [0, 1, 2, 2, 1, 3],
        colors=random.uniform(0.5, 1, (4, 4)),
        normals=random.normal((0, 0, 1), 0.5, (4, 3)),
        uvs=[(-0.2, 0), (1.3, 0), (-0.2, 1), (1.3, 1)],
        texture=random.integers(0, 256, (3, 5, 4), np.uint8),
        color_indices=1,
    )
    instances = replace(card, transform=[placed((1, 1.5, 3), (-4, 2, -6)), placed((-1, 1, 1), (5, 1, -9))])
    meshes = [instances, replace(card, transform=placed((-0.5, 2, 1), (1, 1, -7)), color_indices=2)]
    assert levels_apart(renderer, meshes, replace(FOG, hint=hint), samples=samples) <= 1


@pytest.mark.parametrize("hint", ["nicest", "fastest"])
def test_lines_cover_the_same_pixels_in_the_same_fog(renderer, hint):
    ends = np.random.default_rng(2).uniform((-6, -2, -20), (6, 5, -5), (8, 3))
    lines, camera = Mesh(ends, primitive="lines"), replace(CAMERA, size=(600, 400))
    fog = replace(FOG, hint=hint)
    ours, right = (
        render(lines, camera, fog, output="factor") for render in (renderer.render, reference.render)
    )
    both = (ours > 0) & (right > 0)
    assert both.sum() > 0.95 * ((ours > 0) | (right > 0)).sum() > 300
    # Drivers may measure along a line's major axis or square to it, which differ by up to half a pixel.
    assert np.percentile(np.abs(ours - right)[both], 98) < 1 / 255


def test_many_small_meshes_are_joined_without_changing_a_pixel(renderer):
    random = np.random.default_rng(3)
    meshes = [
        Mesh(
            random.uniform(-1, 1, (3, 3)),
            colors=random.random((3, 3)) if number % 2 else random.random(4),
            normals=random.normal(size=(3, 3)) if number < 200 else None,
            transform=placed(random.uniform(-2, 2, 3), random.uniform((-8, -3, -20), (8, 6, -8))),
            flat=number > 280,
            blend="alpha" if 100 < number < 140 else "opaque",
        )
        for number in range(300)
    ]
    for scene in (meshes, [*meshes[:50], meshes[0], *meshes[51:]]):
        # One instance each keeps them from being joined.
        apart = renderer.render([replace(mesh, transform=[mesh.transform]) for mesh in scene], CAMERA, FOG)
        differing = np.abs(renderer.render(scene, CAMERA, FOG).astype(int) - apart).max(axis=2) > 1
        assert differing.sum() <= 3, "only a pixel exactly on an edge may change sides"
        assert apart.std() > 20
