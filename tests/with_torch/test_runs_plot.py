"""It needs matplotlib, which only this folder's environment has."""

import pytest

from cfgkit.cli import main
from tests.runs.stored import Store

Figure = pytest.importorskip("matplotlib.figure").Figure


def test_the_picture(tmp_path, monkeypatch, capsys):
    store, drawn, save = Store(tmp_path / "outputs"), [], Figure.savefig
    for lr, model, seed, loss in [(0.1, "a", 0, 1), (0.1, "a", 1, 3), (0.001, "a", 0, 5), (0.1, "$_$", 0, 7)]:
        store.add(f"lr={lr}", f"seed={seed}", config={"model": model}, result={"acc": 0, "loss": loss})
    monkeypatch.setattr(
        Figure, "savefig", lambda self, *a, **k: (drawn.append(self.axes[0]), save(self, *a, **k))
    )
    monkeypatch.chdir(tmp_path)
    assert main(["runs", "plot", "--x", "lr", "--result", "loss", "-o", "new/a.png"]) == 0
    assert (tmp_path / "new/a.png").read_bytes().startswith(
        b"\x89PNG"
    ) and "from 4 of 4" in capsys.readouterr().out
    line, _, [bars] = drawn[0].containers[0]
    assert line.get_xydata().tolist() == [[0.001, 5], [0.1, 2]] and drawn[0].get_xscale() == "log"
    assert bars.get_segments()[1][:, 1].tolist() == pytest.approx([2 - 2**0.5, 2 + 2**0.5])
    assert main(["runs", "plot", "--x", "model", "-o", "a.svg"]) == 0
    assert [text.get_text() for text in drawn[1].get_legend().get_texts()] == ["lr=0.1", "lr=0.001"]
    assert main(["runs", "plot", "--x", "lr", "-o", "a.txt"]) == 2 and not (tmp_path / "a.txt").exists()
