"""The bundle's layers and its size limit."""

import json
import os
import platform
import sys
from subprocess import run

import pytest

from support.commands import turnline
from support.mia import MIA
from turnline.retrieval.encoder import load_encoder
from turnline_infra.cloud import bundle_size
from turnline_infra.cloud.bundle import create_emulator_bundler, create_lambda_bundler
from turnline_infra.cloud.bundle_size import BYTES_PER_MB, check_bundle_size
from turnline_infra.cloud.options import DeploymentError
from turnline_infra.compiler import compile_agent
from turnline_infra.encoder_files import get_encoder_directory

SENTENCE = "Can I move my appointment to Friday?"
ENCODE_SCRIPT = """
import json, pathlib, sys
sentence, encoder_directory, *import_paths = sys.argv[1:]
sys.path[:0] = import_paths
from turnline.retrieval.encoder import load_encoder
print(json.dumps(load_encoder(pathlib.Path(encoder_directory)).encode_text(sentence).tolist()))
"""


@pytest.fixture(scope="module")
def bundler():
    """The bundler for Lambda if this machine can run its output, or else the one for this machine."""
    lambda_bundler = create_lambda_bundler(bytecode_optional=True)
    is_runnable = lambda_bundler.compiler and (sys.platform, platform.machine()) == ("linux", "x86_64")
    return lambda_bundler if is_runnable else create_emulator_bundler()


@pytest.fixture(scope="module")
def bundle(bundler, tmp_path_factory):
    return bundler.build_bundle([compile_agent(MIA)], tmp_path_factory.mktemp("bundle"))


def run_in_bundle(bundler, bundle, script, *arguments, **options):
    """Run `script` without site-packages. The bundle's import paths follow `arguments` in `sys.argv`."""
    import_paths = (bundle.functions, bundle.runtime / "python", bundle.encoder / "python")
    command = [bundler.compiler, "-I", "-S", "-c", script, *arguments, *import_paths]
    return run(command, capture_output=True, text=True, **options)


def create_sparse_file(path, byte_count):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.truncate(path, byte_count)


@pytest.mark.deployment
def test_the_trimmed_layer_encodes_a_sentence_and_writes_no_file(bundler, bundle, tmp_path):
    environment = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}

    result = run_in_bundle(
        bundler, bundle, ENCODE_SCRIPT, SENTENCE, bundle.encoder / "encoder", env=environment, cwd=tmp_path
    )

    assert result.returncode == 0, result.stderr
    expected_vector = load_encoder(get_encoder_directory()).encode_text(SENTENCE).tolist()
    assert json.loads(result.stdout) == pytest.approx(expected_vector, abs=1e-5)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.deployment
def test_the_bundle_leaves_75_mb_for_agents(bundle, tmp_path):
    create_sparse_file(tmp_path / "agents" / "library" / "knowledge.json", 75 * BYTES_PER_MB)

    check_bundle_size(tmp_path, (bundle.functions, bundle.runtime, bundle.encoder))


@pytest.mark.deployment
def test_synth_fails_and_writes_no_template_if_a_function_is_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle_size, "MAX_FUNCTION_BYTES", BYTES_PER_MB)
    # The first-party code exceeds that limit, so the slow steps of the build are skipped.
    monkeypatch.setattr("turnline_infra.cloud.bundle._install_dependencies", lambda *_: None)
    monkeypatch.setattr("turnline_infra.cloud.bundle._compile_bytecode", lambda *_: None)

    result = turnline("synth", "--out", tmp_path)

    assert (result.exit_code, result.stdout) == (1, "")
    assert 'The function "decide" with its layers is ' in result.stderr
    assert not list(tmp_path.glob("*.template.json"))


def test_a_function_may_reach_the_size_limit_but_not_exceed_it(tmp_path, capsys):
    agents_layer, other_assets = tmp_path / "layer", (tmp_path / "code", tmp_path / "packages")
    create_sparse_file(tmp_path / "code" / "handler.py", 10 * BYTES_PER_MB)
    create_sparse_file(tmp_path / "packages" / "python" / "library.so", 150 * BYTES_PER_MB)
    create_sparse_file(agents_layer / "agents" / "dental" / "knowledge.json", 60 * BYTES_PER_MB)
    create_sparse_file(agents_layer / "agents" / "shop" / "knowledge.json", 30 * BYTES_PER_MB)

    check_bundle_size(agents_layer, other_assets)
    assert "take 90.0 MB of the 90.0 MB" in capsys.readouterr().err

    create_sparse_file(agents_layer / "agents" / "shop" / "agent.json", 1)
    with pytest.raises(DeploymentError, match=r"allows 250.0 MB.* take 160.0 MB.*\(dental: 60.0 MB, shop: 30.0 MB\)"):
        check_bundle_size(agents_layer, other_assets)
