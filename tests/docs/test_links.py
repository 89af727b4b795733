"""Every relative link in the Markdown pages resolves, and so does every manual path that source files mention."""

import re
from collections import Counter
from functools import cache
from urllib.parse import unquote

import pytest

from support.pages import DOCS

ROOT = DOCS.parent
MANUAL_PAGES = sorted(DOCS.rglob("*.md"))
SOURCE_DIRECTORIES = (".ci", "functions", "infra", "layers", "sdk", "tests")
SOURCE_SUFFIXES = {".py", ".js", ".html", ".md", ".yaml", ".yml", ".json", ".toml", ".txt", ".csv", ""}

_CODE_BLOCK = re.compile(r"^ *(`{3,}).*?^ *\1", re.DOTALL | re.MULTILINE)
_CODE_SPAN = re.compile(r"`[^`]+`")
_LINK_TARGET = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)", re.MULTILINE)
_URL_SCHEME = re.compile(r"[a-z]+:")
# The lookbehind excludes a segment of a URL, such as twilio.com/docs/errors.
_MANUAL_PATH = re.compile(r"(?<![\w/.-])docs/[\w/.#-]*\w")


def read_prose(page):
    return _CODE_BLOCK.sub("", page.read_text("utf-8"))


@cache
def list_heading_anchors(page):
    """Return the anchors that GitHub generates for `page`. A repeated heading gets the suffixes -1, -2 and so on."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    counts = Counter(
        re.sub(r"\]\([^)]*\)|[^\w -]", "", heading.strip().lower()).replace(" ", "-") for heading in headings
    )
    return {f"{slug}-{index}" if index else slug for slug, count in counts.items() for index in range(count)}


def list_relative_links(page):
    targets = map("".join, _LINK_TARGET.findall(_CODE_SPAN.sub("", read_prose(page))))
    return [unquote(target) for target in targets if not _URL_SCHEME.match(target)]


def is_resolvable(link, base_file):
    """Return whether the file of `link`, relative to `base_file`, exists and has the heading that `link` names."""
    path, _, anchor = link.partition("#")
    target = base_file.parent / path if path else base_file
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in list_heading_anchors(target))


def find_broken_links(page):
    return [link for link in list_relative_links(page) if not is_resolvable(link, page)]


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL_PAGES],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_every_relative_link_resolves(page):
    broken_links = find_broken_links(page)

    assert not broken_links, " ".join(broken_links)


def test_a_missing_file_or_heading_is_reported(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Set `up`\n# Set up\n```\n# Comment\n[a](in-block.md)\n```\n`[b](in-span.md)` [c](https://example.com)\n"
        "[d](#set-up) [e](page.md#set-up-1) [f](#comment) ![g](missing.png)\n\n[h]: missing.md\n"
    )

    assert find_broken_links(page) == ["#comment", "missing.png", "missing.md"]


def test_the_readme_links_to_every_page():
    linked_files = {ROOT / link.partition("#")[0] for link in list_relative_links(ROOT / "README.md")}

    assert [page.relative_to(ROOT).as_posix() for page in MANUAL_PAGES if page not in linked_files] == []


def test_every_manual_path_in_a_source_file_exists():
    files = [ROOT / "Makefile", ROOT / "pyproject.toml"]
    for directory in SOURCE_DIRECTORIES:
        files += [file for file in (ROOT / directory).rglob("*") if file.suffix in SOURCE_SUFFIXES and file.is_file()]
    mentions = {
        (file.relative_to(ROOT).as_posix(), path)
        for file in files
        for path in _MANUAL_PATH.findall(file.read_text("utf-8", errors="replace"))
    }

    assert mentions
    assert sorted((file, path) for file, path in mentions if not is_resolvable(path, ROOT / "README.md")) == []
