"""The generated parts of the reference pages agree with the declarations in the source."""

import runpy

from tests.helpers import ROOT


def test_every_generated_part_is_on_a_page_and_is_current():
    script = runpy.run_path(str(ROOT / "docs/make_reference.py"))
    found = []
    for page in script["PAGES"]:
        text = page.read_text(encoding="utf-8")
        assert text == script["filled_in"](text), f"{page.name} is out of date: run `make docs`"
        found += [name for _, name, _ in script["MARKED_PART"].findall(text)]
    assert sorted(found) == sorted(script["PARTS"])
