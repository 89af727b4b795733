"""Turnline installed as users install it: outside the repository, with only its runtime dependencies."""

import json
import re
import shutil
import sys
from pathlib import Path
from subprocess import PIPE, Popen, run

import pytest
import urllib3
from uv import find_uv_bin

from support.commands import NOW, read_json
from turnline_infra.cloud.bundle import create_lambda_bundler
from turnline_infra.environment import override_environment

pytestmark = pytest.mark.deployment

ROOT = Path(__file__).parents[2]
UV = find_uv_bin()


def run_command(*command, cwd, input=None):
    result = run([*map(str, command)], cwd=cwd, input=input, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(autouse=True, scope="module")
def _clean_python_environment():
    with override_environment({"PYTHONPATH": None, "PYTHONDONTWRITEBYTECODE": None}):
        yield


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A Git repository with one commit of the working tree, so that uncommitted changes are tested."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run_command("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    )[:-1]:
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run_command("git", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def install_directory(repository, tmp_path_factory):
    """A directory that contains an installation from a wheel, and a new agent."""
    directory = tmp_path_factory.mktemp("wheel")
    run_command(UV, "venv", "--python", sys.executable, "venv", cwd=directory)
    run_command(UV, "build", "--python", sys.executable, "--out-dir", directory, cwd=repository)
    (wheel,) = directory.glob("*.whl")
    run_command(UV, "pip", "install", "--python", "venv", "-c", ROOT / "requirements" / "dev.txt", wheel, cwd=directory)
    run_turnline(directory, "new", "bakery")
    return directory


def read_file_hashes(site_packages):
    """Return the RECORD lines of Turnline's packages, metadata and entry points."""
    (record,) = site_packages.glob("turnline-*.dist-info/RECORD")
    pattern = r"^(?:turnline\w*/|turnline-[^/]*/(?:METADATA|entry_points)).*"
    return set(re.findall(pattern, record.read_text(), re.MULTILINE))


def test_a_git_url_installs_the_same_files_as_the_wheel(install_directory, repository, tmp_path):
    options = ("--python", sys.executable, "--no-deps", "--target", tmp_path)
    run_command(UV, "pip", "install", *options, f"git+{repository.as_uri()}", cwd=tmp_path)

    (site_packages,) = install_directory.glob("venv/lib/*/site-packages")
    assert read_file_hashes(tmp_path) == read_file_hashes(site_packages) != set()


def run_turnline(install_directory, *arguments, input=None):
    return run_command(install_directory / "venv" / "bin" / "turnline", *arguments, cwd=install_directory, input=input)


@pytest.mark.parametrize("agent", [["bakery"], []], ids=["new", "example"])
def test_chat_answers(install_directory, agent):
    record = json.loads(run_turnline(install_directory, "chat", "--json", *NOW, *agent, input='{"text": "hello"}\n'))

    assert record["status"] == "completed"
    assert record["agent"] == (agent or ["mia"])[0]
    assert record["sent"][0]["text"]


def test_dev_serves_the_api_and_the_pages(install_directory):
    command = [install_directory / "venv" / "bin" / "turnline", "dev", "--json", "--port", "0", "bakery"]
    with Popen(command, cwd=install_directory, stdout=PIPE, stderr=PIPE, text=True) as process:
        try:
            ready = read_json(process)
            headers = {"Authorization": f"Bearer {ready['console_token']}"}
            for path in ("/v1/agents/bakery/turns", "/console/", "/chat/bakery"):
                assert urllib3.request("GET", ready["url"] + path, headers=headers, timeout=30).status == 200, path
        finally:
            process.kill()


def test_eval_passes_on_a_new_agent(install_directory):
    run_turnline(install_directory, "eval", "bakery")


def test_synth_bundles_for_lambda_and_nothing_for_development(install_directory):
    run_turnline(install_directory, "synth", "--out", "out", "bakery")

    (site_packages,) = (path.parent for path in install_directory.glob("out/asset.*/python/turnline"))
    packages = {path.name for path in site_packages.iterdir()}
    assert {"turnline", "pydantic", "boto3", "yaml"} <= packages
    assert not packages & {"turnline_infra", "moto", "aws_cdk", "typer", "pytest", "bin", "numpy", "sklearn"}
    assert list(site_packages.glob("pydantic_core/*.cpython-313-x86_64-linux-gnu.so"))
    assert list(install_directory.glob("out/asset.*/python/onnxruntime/capi/*.cpython-313-x86_64-linux-gnu.so"))
    assert list(install_directory.glob("out/asset.*/agents/bakery/agent.json"))
    assert list(install_directory.glob("out/asset.*/turnline_functions/console_page/*.html"))
    assert sum(path.stat().st_size for path in install_directory.glob("out/asset.*/**/*")) < 250e6  # Lambda's limit.
    if create_lambda_bundler(bytecode_optional=True).compiler:
        assert list(site_packages.glob("turnline/__pycache__/*.cpython-313.pyc"))
