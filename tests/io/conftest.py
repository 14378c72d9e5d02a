import warnings

import pytest

from svmcli.errors import SvmWarning


@pytest.fixture(autouse=True)
def _scratch_folder_and_no_stray_warnings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("error", SvmWarning)
        yield
