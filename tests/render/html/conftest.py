import shutil

import pytest

CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
PHONE_WIDTH = 360


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (executable := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_ARGUMENTS)


@pytest.fixture
def open_report(browser, run, examples, tmp_path):
    """Open a command's page on a phone.

    The page must load nothing, log nothing, fit the width and show no directory path.
    """
    path, problems, pages = tmp_path / "report.html", [], []

    def open_page(*command, **options):
        result = run(*command, "--html", path)
        assert result.exit_code == 0, result.stderr
        viewport = {"width": PHONE_WIDTH, "height": 700}
        page = browser.new_page(viewport=viewport, offline=True, **options)
        page.on("console", problems.append)
        page.on("pageerror", problems.append)
        page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH
        assert str(tmp_path) not in page.content()
        assert str(examples.parent) not in page.content()
        page.close()
    assert not problems
