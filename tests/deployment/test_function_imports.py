"""Only `decide` has the encoder layer, so no other function may import its packages."""

import os
import sys
from subprocess import run

import pytest

from support.mia import MIA
from turnline_infra.blueprint.functions import FUNCTIONS
from turnline_infra.compiler import compile_agent

# A None entry in sys.modules makes the import raise ModuleNotFoundError, as it would on Lambda.
PRELUDE = "import sys; sys.modules.update(dict.fromkeys(['numpy', 'onnxruntime', 'tokenizers', 'sklearn']))\n"


@pytest.fixture(scope="module")
def run_without_encoder_packages(tmp_path_factory):
    agents_directory = tmp_path_factory.mktemp("agents")
    compile_agent(MIA).write_files(agents_directory)

    def run_script(script):
        environment = os.environ | {"TURNLINE_AGENTS_DIR": str(agents_directory)}
        return run([sys.executable, "-c", PRELUDE + script], env=environment, capture_output=True, text=True)

    return run_script


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if not FUNCTIONS[name].uses_encoder])
def test_a_function_starts_and_warms_up_without_the_encoder_packages(run_without_encoder_packages, name):
    result = run_without_encoder_packages(
        f"from {FUNCTIONS[name].module} import handler; handler({{'warm': True}}, None)"
    )

    assert result.returncode == 0, result.stderr


def test_the_console_reads_the_knowledge_text_without_the_encoder_packages(run_without_encoder_packages):
    result = run_without_encoder_packages(
        "import pkgutil, turnline.agents, turnline.console, turnline.settings\n"
        "for module in pkgutil.walk_packages(turnline.console.__path__, 'turnline.console.'):\n"
        "    __import__(module.name)\n"
        "settings = turnline.settings.read_settings()\n"
        "catalog = turnline.agents.AgentCatalog(settings.agents_dir, settings.encoder_dir)\n"
        "assert catalog.get_index('mia').passages.get_full_text()"
    )

    assert result.returncode == 0, result.stderr


def test_the_encoder_cannot_be_imported_without_its_packages(run_without_encoder_packages):
    assert "ModuleNotFoundError" in run_without_encoder_packages("import turnline.retrieval.encoder").stderr
