import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from vsframe.cli import vsframe

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    """Other people's tables, which are kept beside the checkout and not in it."""
    directory = ROOT.parent / "shared"
    if not directory.is_dir():
        pytest.skip("../shared is absent")
    return directory


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples" / "data"


@pytest.fixture
def run():
    """Run a command in this process. The result has exit_code, stdout and stderr."""

    def invoke_command(*args, input=None):
        return CliRunner().invoke(vsframe, list(map(str, args)), input, catch_exceptions=False)

    return invoke_command
