"""The examples in the docs do what the docs say. conftest.py has the conventions."""
import os
import re
import shutil
import subprocess

import pytest
from conftest import COREWRIGHT, ROOT, TIMEOUT

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)(?: (file|append)=(\S+))?\n(.*?)^```$", re.M | re.S)
DESCRIPTION = re.compile(r"(\s*//.*\n)*\s*machine\b")


def matches(expected, actual):
    lines = ("(?:.*\n)?" if line == "..." else ".*?".join(map(re.escape, line.split("..."))) + "\n"
             for line in expected.splitlines())
    return re.fullmatch("".join(lines), actual, re.S) is not None


def test_only_dots_stand_for_other_text():
    assert matches("a\n...\nd ...\n", "a\nb\nc\nd e\n")
    assert matches("", "")
    assert not matches("a\n", "a\nb\n")
    assert not matches("a.c\n", "abc\n")


def run_commands(cw, block):
    environment = {**os.environ, "PATH": f"{os.path.dirname(COREWRIGHT)}:{os.environ['PATH']}"}
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        if re.fullmatch(r"cd \S+", command):
            cw.path /= command.split()[1]
            continue
        result = subprocess.run(
            command, shell=True, cwd=cw.path, env=environment, text=True, timeout=TIMEOUT,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert matches(expected, result.stdout), f"$ {command}\n{result.stdout}"
        assert (result.returncode != 0) == ("error:" in expected), command


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_page(cw, page):
    for folder in "examples", "targets":
        if folder + "/" in page.read_text():
            shutil.copytree(ROOT / folder, cw / folder)
    for language, action, name, text in BLOCK.findall(page.read_text()):
        if action:
            cw.write(name, (cw.text(name) if action == "append" else "") + text)
        if language == "isa" and DESCRIPTION.match(text):
            cw.write(".example.isa", text)  # hidden, so that it is no program's lone description
            cw.run("check", ".example.isa")
        elif language == "console":
            run_commands(cw, text)


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().split("## Manual")[1]
    listed = re.findall(r"\(docs/(\S+?\.md)\)", table)
    assert sorted(listed) == sorted(page.name for page in ROOT.glob("docs/*.md"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *PAGES[1:]], ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
