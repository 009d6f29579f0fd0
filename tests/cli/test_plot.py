import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

from fogshade import Fog, read_image


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def plotted(cli, monkeypatch):
    """Plots, and returns each curve's distances and factors by its label."""
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda self, *a, **k: (figures.append(self), save(self, *a, **k)))

    def run(*argv):
        assert cli("plot", *argv, "-o", "plot.png")[:2] == (0, "")
        assert read_image("plot.png").shape[1] == 1000
        axes = figures[-1].axes[0]
        labels = [text.get_text() for text in axes.get_legend().get_texts()]
        return dict(zip(labels, (line.get_data() for line in axes.lines), strict=True))

    return run


def test_each_mode_takes_the_numbers_that_it_uses(plotted):
    curves = plotted(*["--mode", "linear", "--mode", "exp2", "--density", 0.1, "--start", 5, "--end", 25])
    d, f = curves.pop("linear, start 5, end 25")
    assert f == pytest.approx(np.clip((25 - d) / 20, 0, 1)) and d[-1] > 25
    d, f = curves.pop("exp2, density 0.1")
    assert f == pytest.approx(np.exp(-((0.1 * d) ** 2))) and not curves


def test_with_no_flags_it_shows_opengls_three_modes_to_their_end(plotted):
    curves = plotted()
    assert [label.split(",")[0] for label in curves] == ["linear", "exp", "exp2"]
    assert max(f[-1] for _, f in curves.values()) == pytest.approx(0.01)


def test_each_file_and_visibility_gets_a_curve(plotted, folder):
    (folder / "_a$b$.json").write_text(Fog.exp(1).to_json())
    (folder / "c.json").write_text(Fog.exp2(1).to_json())
    curves = plotted("_a$b$.json", "--fog", "c.json", "--visibility", 50, 100, "--to", 100)
    assert [f[500] for _, f in curves.values()] == pytest.approx([0.05, 0.05**0.5, 0.05, 0.05**0.25])


def test_height_fog_is_shown_along_a_level_ray(plotted):
    ((_, f),) = plotted("--density", 0.02, "--height-falloff", 0.1, "--eye-height", 10, "--to", 100).values()
    assert f[-1] == pytest.approx(np.exp(-2 / np.e))


@pytest.mark.parametrize("flags", ["--mode off", "--density 0", "--density 1e-44", "--mode linear --end 0"])
def test_a_flat_curve_or_a_step_still_gets_an_axis(plotted, flags):
    ((d, f),) = plotted(*flags.split()).values()
    assert d[-1] > 0 and np.isfinite(f).all()


@pytest.mark.parametrize(
    "argv, words",
    [
        ("-o plot.gif", ".png, .svg, .pdf"),
        ("--mode exp --mode exp2 --end 3", "--end has no effect"),
        ("--hint fastest", "--hint has no effect"),
        ("--eye-height 2", "--eye-height has no effect"),
        ("--to 0", "above 0"),
        ("missing.json", "cannot read"),
        ("--visibility 1 2 3 4 5 6 7 8 9 10 11", "from 1 to 10"),
    ],
)
def test_bad_input_is_one_message(cli, folder, argv, words):
    status, out, err = cli("plot", "-o", "plot.png", *argv.split())
    assert (status, out) == (2, "") and words in err and err.count("\n") == 1 and not list(folder.iterdir())


def test_a_missing_extra_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert cli("plot", "-o", "plot.png") == (
        2,
        "",
        "fogshade: plots need the plot extra: pip install 'fogshade[plot]'.\n",
    )


def test_it_needs_no_opengl(folder):
    script = "import sys; sys.modules.update(moderngl=None, glfw=None); import fogshade.__main__"
    subprocess.run([sys.executable, "-c", script, "plot", "-o", "plot.svg"], check=True)
    assert "</svg>" in (folder / "plot.svg").read_text()


@pytest.mark.filterwarnings("error")
@pytest.mark.linux
def test_any_file_name_serves_as_a_label(plotted, folder):
    (folder / "霧\udce9.json").write_text("{}")
    assert list(plotted("霧\udce9.json")) == ["霧?.json: exp, density 1"]


@pytest.mark.linux
def test_a_piped_fog_serves_several_modes(tmp_path):
    command = [sys.executable, "-m", "fogshade", "plot", "/dev/stdin", "--mode", "exp", "--mode", "exp2"]
    subprocess.run([*command, "-o", tmp_path / "a.svg"], input=b'{"density": 0.25}', check=True)
    assert all(f"{mode}, density 0.25" in (tmp_path / "a.svg").read_text() for mode in ("exp", "exp2"))
