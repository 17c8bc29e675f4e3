"""askbot as others get it: built, installed elsewhere, and extended by an outside package."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from tests.support import ROOT

LAYERS = [
    {"testing"},
    {"cli"},
    {"web"},
    {"offline"},
    {"admin"},
    {"bot"},
    {"wiring"},
    {"runners"},
    {"desk"},
    {"loop"},
    {"config"},
    {"ledger", "models", "reading", "writing"},
    {"history"},
    {"contracts"},
]
FOR_PLUGINS = {"contracts", "history", "reading", "models"}


def runtime_nodes(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [top for top in tree.body if not ast.unparse(top).startswith("if TYPE_CHECKING")]
    return ast.walk(tree)


def imported(path):
    """The askbot packages that a module imports when it runs."""
    for node in runtime_nodes(path):
        names = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
        names += [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("askbot."))


def test_imports_point_down():
    allowed = dict.fromkeys((ROOT / "adapters", ROOT / "plugins"), FOR_PLUGINS)
    for depth, layer in enumerate(LAYERS):
        for name in layer:
            allowed[ROOT / "askbot" / name] = {name}.union(*LAYERS[depth + 1 :])
    upward = {
        (str(path.relative_to(ROOT)), package)
        for folder, below in allowed.items()
        for path in (folder.rglob("*.py") if folder.is_dir() else [folder.with_suffix(".py")])
        for package in set(imported(path)) - below
    }
    assert upward == set()


def test_no_modules_import_each_other():
    folders = {"askbot": "", "adapters": "askbot.", "plugins": "askbot."}
    paths = {
        prefix + ".".join(path.relative_to(ROOT).with_suffix("").parts): path
        for folder, prefix in folders.items()
        for path in (ROOT / folder).rglob("*.py")
    }
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in runtime_nodes(path):
            if isinstance(node, ast.ImportFrom):
                module = resolve_name(
                    "." * node.level + (node.module or ""), name.rpartition(".")[0]
                )
                for alias in node.names:
                    candidates = f"{module}.{alias.name}", module, f"{module}.__init__"
                    graph[name].update([one for one in candidates if one in paths][:1])
    assert len(list(TopologicalSorter(graph).static_order())) == len(paths)


def test_the_ways_in_use_the_desk_and_never_the_loop_or_the_ledger():
    reaching = {
        str(path.relative_to(ROOT))
        for folder in ("askbot/cli", "askbot/web", "adapters")
        for path in (ROOT / folder).rglob("*.py")
        if {"loop", "ledger"} & set(imported(path))
        or re.search(r"\b(bot|desk)\._?loop\b", path.read_text(encoding="utf-8"))
    }
    assert reaching == set()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new environment with askbot from a git URL. It borrows this one's dependencies."""
    folder = tmp_path_factory.mktemp("install")
    source = folder / "source"
    for name in ("askbot", "adapters", "plugins", "templates"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "askbot"]):
        subprocess.run([*git, *step], check=True)
    venv.create(folder / "env", symlinks=True)
    python = folder / "env/bin/python"

    def install(what):
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps"]
        subprocess.run([*pip, "--no-build-isolation", "--ignore-installed", what], check=True)

    packages = next((folder / "env/lib").glob("python*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    install(f"git+{source.as_uri()}")
    return folder, packages, install


def run(folder, *arguments):
    command = [folder / "env/bin/askbot", *arguments]
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def test_an_installed_copy_is_one_package_and_runs_the_demo(installed):
    folder, packages, _ = installed
    assert {path.name for path in packages.iterdir() if (path / "__init__.py").exists()} == {
        "askbot"
    }
    assert json.loads(run(folder, "demo", "--json"))["strategies"]["quota"]["replies"] > 0


def test_the_plugin_tutorial_adds_an_adapter_and_a_strategy(installed):
    folder, _, install = installed
    page = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
    for text, name in re.findall(r"```\w+\n(# (\S+\.\w+)\n.*?)```", page, re.DOTALL):
        path = Path(folder / name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    install(folder / "askbot-noticeboard")
    (folder / "board.txt").write_text("ann: At the airport\nbob: Airport coffee again\n")
    command = [folder / "env/bin/askbot", "run"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as bot:
        try:
            assert any("asked board:bob" in line for line in bot.stderr)
            with (folder / "board.txt").open("a") as board:
                board.write("bob: @bot about 25 minutes\n")
            assert any("closed: answered" in line for line in bot.stderr)
        finally:
            bot.terminate()
            bot.communicate()
    (inquiry,) = json.loads(run(folder, "status", "--json"))["inquiries"]
    assert (inquiry["asks"], inquiry["value"]) == (1, pytest.approx(1500))
    subprocess.run(
        [folder / "env/bin/python", "-m", "pytest", "-q"],
        cwd=folder / "askbot-noticeboard",
        check=True,
    )
