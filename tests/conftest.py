import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of public tables and reference answers, named by REDUCTS_SHARED."""
    folder = Path(os.environ.get("REDUCTS_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "expected.json").is_file():
        pytest.skip("set REDUCTS_SHARED to the folder of public tables")
    return folder


@pytest.fixture(scope="session")
def wine():
    from sklearn.datasets import load_wine

    return load_wine(return_X_y=True)
