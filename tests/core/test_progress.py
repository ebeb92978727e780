"""Progress without a terminal."""

import queue

from arena.core import progress


def test_a_job_says_how_far_it_has_got_even_while_it_stands_still(monkeypatch, capsys):
    lines = queue.Queue()
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(progress, "notify", lines.put)
    with progress.progress_bar("Playing", 2000, "game") as bar:
        assert [lines.get(timeout=60) for _ in range(2)] == ["Playing: 0 of 2,000 games done."] * 2
        bar.update(3)
        while (line := lines.get(timeout=60)).startswith("Playing: 0"):
            pass
    assert line == "Playing: 3 of 2,000 games done."
    assert capsys.readouterr().err == ""
