"""The folders of src/ include one another as the table in ARCHITECTURE.md says."""
import graphlib
import os
import re

from conftest import ROOT

SOURCE = ROOT / "src"
FLOORS = {folder: int(floor) for floor, folder in re.findall(
    r"^\| (\d+) \| `(\w+)/` \|", (ROOT / "ARCHITECTURE.md").read_text(), re.M)}


def included_by(path):
    """The files of src/ that it includes, found as the compiler finds them."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M):
        for place in (path.parent / name, SOURCE / name):
            if place.is_file():
                yield os.path.relpath(place, SOURCE)
                break


INCLUDES = {str(path.relative_to(SOURCE)): list(included_by(path))
            for path in SOURCE.rglob("*.[ch]")}


def folder_of(name):
    return name.split("/")[0]


def test_the_table_names_every_folder_and_no_other():
    assert set(FLOORS) == {folder_of(name) for name in INCLUDES}


def test_a_folder_uses_only_lower_floors():
    crossings = [(user, used) for user in INCLUDES for used in INCLUDES[user]
                 if folder_of(user) != folder_of(used)]
    assert crossings
    assert [(user, used) for user, used in crossings
            if FLOORS[folder_of(used)] >= FLOORS[folder_of(user)]] == []


def test_the_translator_from_llvm_uses_only_base_and_ir():
    assert {folder_of(used) for user in INCLUDES if folder_of(user) == "llvm"
            for used in INCLUDES[user]} == {"base", "ir", "llvm"}


def test_no_header_includes_itself_by_way_of_others():
    graphlib.TopologicalSorter(INCLUDES).prepare()  # raises an error that lists the cycle
