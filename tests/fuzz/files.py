"""Fuzz targets for user-supplied files. Each file must parse, or be rejected with a line number and a cause.

The first line of an input names the file that the rest replaces.
"""

import io
import re
import shutil
import zipfile
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl

from support.mia import MIA
from turnline.definition.agent import Agent
from turnline.retrieval.index import SearchIndex
from turnline_infra.campaigns.contact_lists import read_contact_list
from turnline_infra.compiler import CompilationError, compile_agent
from turnline_infra.compiler.knowledge_files import read_knowledge
from turnline_infra.evaluation.loader import read_file
from turnline_infra.spreadsheets import SheetError, workbook  # noqa: F401  The product imports it late, too late to instrument.

EXAMPLES = MIA.parent
_CSV_SEEDS = (
    b'Name,Phone,Consent,Offer\n"Okafor, Ada",(212) 555-0100,yes,10%\nBen Li,+1 212 555 0101,no,\n',
    b'sep=;\r\nLeads\r\n\r\nFirst name;Last name;Mobile;Opted out\r\nAda;Okafor;="2125550100";x\r\nTotal;;1;\r\n',
    b"\xef\xbb\xbfphone\tname\n1.2125550100E+10\tAda\n12,125,550,101.00\tBen\n",
    "phone|name\n2125550100|Zoë\n".encode("utf-16"),
)


@contextmanager
def create_temporary_directory():
    with TemporaryDirectory() as temporary:
        yield Path(temporary)


def _read_example_files(*patterns):
    paths = (path for pattern in patterns for path in sorted(EXAMPLES.glob(pattern)))
    return {path.relative_to(EXAMPLES).as_posix().encode(): path.read_bytes() for path in paths}


def build_file_target(originals, parse_file):
    def run_input(data):
        name, _, content = data.partition(b"\n")
        if name in originals:
            parse_file(name.decode(), content)

    return [name + b"\n" + content for name, content in originals.items()], run_input


def assert_diagnostics(diagnostics):
    assert diagnostics and all(diagnostic.line >= 1 and diagnostic.cause for diagnostic in diagnostics)


@contextmanager
def fuzz_agents():
    def parse_file(name, content):
        (directory / name).write_bytes(content)
        try:
            compiled = compile_agent(directory / name.partition("/")[0])
            compiled.build_router()
            Agent.model_validate_json(compiled.agent.model_dump_json())
        except CompilationError as errors:
            assert_diagnostics(errors.diagnostics)
        finally:
            shutil.copy(EXAMPLES / name, directory / name)

    with create_temporary_directory() as directory:
        shutil.copytree(EXAMPLES, directory, dirs_exist_ok=True, ignore=shutil.ignore_patterns("evals", "knowledge"))
        # Compiling the real Knowledge dominates the load time, and has its own target.
        for example in directory.iterdir():
            (example / "knowledge").mkdir()
            (example / "knowledge/about.md").write_text("We open at nine.")
        yield build_file_target(
            _read_example_files("*/agent.yaml", "*/brief.md", "*/playbooks/*", "*/templates/*"), parse_file
        )


@contextmanager
def fuzz_evaluations():
    def parse_file(name, content):
        (directory / "case.yaml").write_bytes(content)
        try:
            read_file(directory / "case.yaml", loaded[name.partition("/")[0]])
        except CompilationError as errors:
            assert_diagnostics(errors.diagnostics)

    loaded = {example.name: compile_agent(example).agent for example in EXAMPLES.iterdir()}
    with create_temporary_directory() as directory:
        yield build_file_target(_read_example_files("*/evals/*"), parse_file)


@contextmanager
def fuzz_knowledge():
    def parse_file(name, content):
        (file := directory / Path(name).name).write_bytes(content)
        passages, diagnostics = read_knowledge(directory)
        file.unlink()
        if diagnostics:
            assert_diagnostics(diagnostics)
        else:
            index = SearchIndex.from_json(SearchIndex.build(passages).to_json())
            index.rank_passages(index.parse_query(content[-200:].decode(errors="replace")).all_terms, 3)

    excerpts = {
        name: b"".join(text.splitlines(True)[:12]) for name, text in _read_example_files("*/knowledge/*").items()
    }
    with create_temporary_directory() as directory:
        yield build_file_target(excerpts, parse_file)


def _read_list(file, content):
    file.write_bytes(content)
    try:
        contacts = read_contact_list(file, "US", ("offer",)).contacts
    except SheetError as error:
        assert_diagnostics([error])
    else:
        assert all(contact.address or contact.error for contact in contacts)


@contextmanager
def fuzz_csv_lists():
    with create_temporary_directory() as directory:
        yield _CSV_SEEDS, lambda data: _read_list(directory / "list.csv", data)


def build_archive_target(archive_bytes, member_pattern, parse_archive):
    """Mutate one archive member and zip it with the others, because a mutated archive would fail its checksum."""

    def parse_file(name, content):
        if name != "whole":
            with zipfile.ZipFile(changed := io.BytesIO(), "w") as archive:
                for member_name, original in members.items():
                    archive.writestr(member_name, content if member_name == name else original)
            content = changed.getvalue()
        parse_archive(content)

    with zipfile.ZipFile(io.BytesIO(archive_bytes)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    originals = {name.encode(): content for name, content in members.items() if re.match(member_pattern, name)}
    return build_file_target(originals | {b"whole": archive_bytes}, parse_file)


@contextmanager
def fuzz_workbooks():
    with create_temporary_directory() as directory:
        yield build_archive_target(_build_workbook(), "xl/(?!theme)", partial(_read_list, directory / "list.xlsx"))


def _build_workbook():
    book = openpyxl.Workbook()
    for row in (("Name", "Phone", "Offer"), ("Ada", 2125550100, 0.2), (None, "212 555 0101", datetime(2027, 1, 4))):  # noqa: DTZ001
        book.active.append(row)
    book.active["B2"].number_format, book.active["C2"].number_format = '"$"#,##0.00', "0%"
    book.active.merge_cells("A2:A3")
    book.save(saved := io.BytesIO())
    return saved.getvalue()
