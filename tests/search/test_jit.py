import shutil

from tests.helpers import ROOT, command

PERFT = ("perft", "tic-tac-toe", "6")


def test_the_cache_serves_a_fresh_process_survives_damage_and_notices_an_edit(tmp_path):
    shutil.copytree(ROOT / "arena", tmp_path / "arena")
    env = {"ARENA_CACHE": str(tmp_path / "cache")}

    def perft():
        done = command(*PERFT, cwd=tmp_path, env=env)
        return done.stdout.strip(), "Compiling" in done.stderr

    assert perft() == ("54720", True)
    assert perft() == ("54720", False)

    for code in (tmp_path / "cache").rglob("*.nbc"):
        code.write_bytes(code.read_bytes()[:100])
    assert perft() == ("54720", True)

    rules = tmp_path / "arena/games/mnk/rules.py"
    rules.write_text(rules.read_text().replace("return complete", "return False"))
    assert perft() == (str(9 * 8 * 7 * 6 * 5 * 4), True)


def test_it_works_without_a_cache(tmp_path):
    (tmp_path / "file").touch()
    done = command(*PERFT, env={"ARENA_CACHE": str(tmp_path / "file" / "cache")})
    assert done.stdout == "54720\n"
    assert "cannot be used" in done.stderr
