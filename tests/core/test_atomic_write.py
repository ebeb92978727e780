from pathlib import Path

import pytest

from arena.core.atomic_write import replacing


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    target = tmp_path / "new" / "notes.txt"
    with replacing(target) as draft:
        draft.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as draft:
        draft.write_text("half of the n")
        raise KeyboardInterrupt
    assert (target.read_text(), [*target.parent.iterdir()]) == ("old", [target])


def test_two_writers_of_one_file_do_not_share_a_draft(tmp_path):
    target = tmp_path / "notes.txt"
    with replacing(target) as slow:
        slow.write_text("slow")
        with replacing(target) as quick:
            quick.write_text("quick")
        assert target.read_text() == "quick"
    assert target.read_text() == "slow"


def test_a_file_that_is_held_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(13, "It is in use")] * 2

    def refuse_at_first(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refuse_at_first)
    with replacing(tmp_path / "notes.txt") as draft:
        draft.write_text("new")
    assert (tmp_path / "notes.txt").read_text() == "new"
