"""Installing Dewdrop: the declared versions, the start-up script, and running from a zip file."""

import gzip
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distributions, packages_distributions
from itertools import chain

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tests.support.commands import CHECKOUT
from tests.support.scrapyd import copy_of_checkout

DEBIAN_12_PYTHON = "3.11.2"


@pytest.fixture(scope="module")
def pins():
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def test_pins_are_in_order_of_name(pins):
    names = [pin.name for pin in pins]
    assert names == sorted(map(canonicalize_name, names))


def test_each_lower_bound_is_the_pinned_version(pins):
    pyproject = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    project = pyproject["project"]
    groups = [pyproject["build-system"]["requires"], project["dependencies"]]
    groups += project["optional-dependencies"].values()
    bounds = {
        (canonicalize_name(wanted.name), bound.version)
        for group in groups
        for wanted in map(Requirement, group)
        for bound in wanted.specifier
        if bound.operator != "<"
    }
    assert bounds - {(pin.name, exact.version) for pin in pins for exact in pin.specifier} == set()
    assert {canonicalize_name(Requirement(text).name) for text in project["dependencies"]} <= dict(bounds).keys()


def test_every_import_is_declared():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = [group for name, group in project["optional-dependencies"].items() if name not in ("test", "benchmarks")]
    declared = {canonicalize_name(Requirement(text).name) for text in chain(project["dependencies"], *extras)}
    sources = "\n".join(path.read_text() for path in (CHECKOUT / "dewdrop").rglob("*.py"))
    imported = {a or b for a, b in re.findall(r"^ *(?:from (\w+)[\w.]* import |import (\w+))", sources, re.MULTILINE)}
    # `compression` is Python 3.14's, and the last four are borrowed only while language data is fetched.
    imported -= {
        *sys.stdlib_module_names,
        "compression",
        "dewdrop",
        "rattler",
        "huggingface_hub",
        "onnx",
        "safetensors",
    }
    providers = packages_distributions()
    undeclared = [name for name in imported if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))]
    assert undeclared == []


def test_the_pinned_versions_accept_debians_python(pins):
    installed = {canonicalize_name(package.name): package for package in distributions()}
    accepted = {
        pin.name: DEBIAN_12_PYTHON in SpecifierSet(package.metadata.get("Requires-Python", ""))
        for pin in pins
        if (package := installed.get(pin.name)) and package.version in pin.specifier
    }
    assert accepted
    assert [name for name, accepts in accepted.items() if not accepts] == []


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("sys.modules['ensurepip'] = None", "apt install python3-venv"),
        ("sys.version_info = (3, 10, 13)", "from 3.11 to 3.14"),
        ("sys.version_info = (3, 15, 0)", "from 3.11 to 3.14"),
    ],
)
def test_a_python_that_will_not_do_gets_advice(tmp_path, fault, advice):
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    (tmp_path / "python3").symlink_to(sys.executable)
    (tmp_path / "sitecustomize.py").write_text(f"import sys\n{fault}\n")
    environment = {"PATH": tmp_path, "PYTHONPATH": tmp_path, "DEWDROP_VENV": tmp_path / "venv"}
    done = subprocess.run([CHECKOUT / "scripts/run", "demo"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert advice in done.stderr
    assert not (tmp_path / "venv").exists()


@pytest.mark.parametrize(("command", "built"), [("bdist_egg", "*.egg"), ("bdist_wheel", "*.whl")])
def test_an_old_workspace_is_migrated_from_what_is_shipped(tmp_path, command, built):
    """Scrapyd imports from the egg without unpacking it."""
    source = copy_of_checkout(tmp_path / "source")
    subprocess.run([sys.executable, "setup.py", command], cwd=source, check=True, capture_output=True)
    [package] = (source / "dist").glob(built)
    (tmp_path / "workspace.db").write_bytes(gzip.decompress((CHECKOUT / "tests/store/format-1.db.gz").read_bytes()))
    program = """
import sys
sys.path.insert(0, sys.argv[1])
from dewdrop.store.workspace import Workspace
with Workspace(".") as workspace:
    print(sys.modules["dewdrop.store.migrations"].__file__, workspace.catalogue.count() > 0)
"""
    done = subprocess.run([sys.executable, "-c", program, package], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == f"{package}/dewdrop/store/migrations/__init__.py True\n", done.stderr
