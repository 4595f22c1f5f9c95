"""Descriptions of earlier releases keep their meaning. See the README beside them."""
import re
import shutil

import pytest
from conftest import ROOT
from test_docs import run_commands

FROZEN = ROOT / "tests" / "vectors" / "descriptions"


@pytest.mark.parametrize("release", sorted(path.name for path in FROZEN.glob("release-*.txt")))
def test_release(cw, release):
    shutil.copytree(FROZEN, cw.path, dirs_exist_ok=True)
    run_commands(cw, cw.text(release))


def test_every_word_of_the_loader_is_frozen():
    loader = "".join(path.read_text() for path in (ROOT / "src" / "isa" / "load").glob("*.c"))
    phrases = set(re.findall(
        r'(?:\{|FLAG_SETTING\(|(?:accept|expect)_words\(&?p, )"(?:[,=] )?([a-z][a-z_0-9 ]*)"[,)]',
        loader))
    phrases -= {"parameter", "alarm_overrun", "endless_wait"}  # names that are not written
    text = "".join(re.sub("//.*", "", path.read_text()) for path in FROZEN.glob("*.isa"))
    assert len(phrases) > 150
    assert {phrase for phrase in phrases if not re.search(rf"\b{phrase}\b", text)} == set()
