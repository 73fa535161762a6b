import json
import re
import shlex
from pathlib import Path

import pytest

from mvs_engine.models.files import KEYS, parse_model
from mvs_engine.networks.design import KINDS, Network
from mvs_engine.theory.rules import RULES
from mvs_engine.viewpoints.primitives import PRIMITIVES
from mvs_studio.cli import main

ROOT = Path(__file__).parents[1]


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


def test_the_commands_run(bach, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in "".join(examples("scripting.md", "sh")).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line


def test_the_python_runs(bach, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in examples("scripting.md", "python"):
        exec(example, {})
    assert {"tune.musicxml", "mine.json"} <= {path.name for path in tmp_path.iterdir()}


def test_the_model_file_loads():
    assert parse_model(json.loads(examples("models.md", "json")[0]), "").version == "3.1"
    assert parse_model(json.loads(examples("networks.md", "json")[0]), "").networks


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("rules.md", [rule.name for rule in RULES]),
        ("viewpoints.md", PRIMITIVES),
        ("models.md", KEYS),
        ("networks.md", [*KINDS, *vars(Network)["__dataclass_fields__"]]),
    ],
)
def test_nothing_is_left_out(page, names):
    text = (ROOT / "docs" / page).read_text("utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
