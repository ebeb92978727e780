"""The commands and examples in the README and the docs do what the pages say."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from arena import analyze
from arena.config.tournaments import read_config
from tests.helpers import ROOT, command

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXIT_CODE = re.compile(r"# exits with (\d)$")
LONG_EXAMPLES = (
    "reports/curve",
    "horizon-connect-four",
    "horizon-kalah",
    "quiescence",
    "chess",
    "sweep.yaml",
    "learn",
)
"""Words of the examples that take more than a few seconds, or that use what those have stored."""


def runnable_pages():
    """Each page that has examples: without its long ones, and again with them if it has any."""
    for page in PAGES:
        blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
        examples = [block for kind, _, block in blocks if kind in ("console", "pycon")]
        if examples:
            yield pytest.param(page, False, marks=pytest.mark.slow, id=page.name)
        if any(map(is_long, examples)):
            yield pytest.param(page, True, marks=pytest.mark.exhaustive, id=f"all of {page.name}")


def is_long(example):
    commands = re.findall(r"^(?:\$|>>>) .*", example, re.MULTILINE)
    return any(words in each for each in commands for words in LONG_EXAMPLES)


def check_command(example):
    """A command must exit with 0, unless a comment at the end of its line gives another code."""
    line, _, expected = example.partition("\n")
    prompt, program, *words = shlex.split(line, comments=True)
    assert (prompt, program) == ("$", "arena")
    done = command(*words)
    stated = EXIT_CODE.search(line)
    shown = f"{line}\n{done.stdout}{done.stderr}"
    assert done.returncode == (int(stated[1]) if stated else 0), shown
    assert "Traceback" not in done.stderr or "Traceback" in expected, shown
    assert doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), shown


def check_session(block):
    examples = doctest.DocTestParser().get_doctest(block, {}, "the example", None, 0)
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed


@pytest.mark.parametrize(("page", "with_long_ones"), list(runnable_pages()))
def test_the_examples_give_the_output_and_exit_code_shown(
    page, with_long_ones, tmp_path, monkeypatch
):
    """A block whose language is followed by a file name is saved under that name."""
    for folder in ("agents", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    for kind, file_name, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file_name:
            Path(file_name).parent.mkdir(exist_ok=True)
            Path(file_name).write_text(block)
        elif kind == "console":
            for example in re.split(r"^(?=\$ )", block, flags=re.MULTILINE)[1:]:
                if with_long_ones or not is_long(example):
                    check_command(example)
        elif kind == "pycon" and (with_long_ones or not is_long(block)):
            check_session(block)


def test_the_example_tournament_is_valid(tmp_path):
    shutil.copytree(ROOT / "agents", tmp_path / "agents")
    config = tmp_path / "configs" / "example.yaml"
    config.parent.mkdir()
    page = (ROOT / "docs/reference/tournament-files.md").read_text(encoding="utf-8")
    config.write_text(BLOCK.search(page)[3])
    assert len(read_config(config, {}).agents) == 7


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in (re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings)


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    linked = {ROOT / target for target in re.findall(r"\]\(([^)#]+)", readme)}
    assert set(PAGES) - linked == {ROOT / "README.md"}


@pytest.mark.slow
def test_the_table_of_node_counts_is_current():
    rows = re.findall(
        r"^\| (\d+)((?: \| [\d,]+){3}) \|$",
        (ROOT / "docs/guides/compare-depths.md").read_text(encoding="utf-8"),
        re.M,
    )
    assert rows
    for depth, counts in rows[:-1]:  # The last row takes seconds.
        agents = (f"minimax:depth={depth}{more}" for more in (",pruning=false", ",table=false", ""))
        found = (analyze("connect-four", "", agent=agent).nodes for agent in agents)
        assert counts == "".join(f" | {nodes:,}" for nodes in found)
