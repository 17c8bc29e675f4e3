"""Every model format that was ever released still opens, and a newer one is refused."""

import json
import stat
from contextlib import closing

import pytest

from askbot.contracts.errors import InputError
from askbot.ledger import Ledger
from askbot.models import files, load_model
from tests.fixtures.make import FOLDER, KINDS, model_content


def expected(fixture):
    return json.loads(fixture.with_suffix(".json").read_text())


def test_a_ledger_is_readable_by_its_owner_alone(tmp_path):
    with closing(Ledger(f"sqlite:///{tmp_path}/askbot.db")):
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()}
    assert modes == dict.fromkeys(("askbot.db", "askbot.db-wal", "askbot.db-shm"), 0o600)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("version", range(1, files.FORMAT_VERSION + 1))
def test_a_model_of_each_format_opens_and_predicts_the_same(kind, version):
    fixture = FOLDER / f"{kind}-{version}.model"
    assert model_content(fixture) == pytest.approx(expected(fixture), rel=1e-4)


def test_a_newer_model_is_refused(tmp_path, monkeypatch):
    model = load_model()
    with monkeypatch.context() as patch:
        patch.setattr(files, "FORMAT_VERSION", files.FORMAT_VERSION + 1)
        model.save(tmp_path / "newer.model")
    with pytest.raises(InputError, match=r"newer\.model: a newer askbot saved this"):
        load_model(tmp_path / "newer.model")
