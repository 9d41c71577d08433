"""What a person does in a real browser."""

import pytest


def signed_in(browser, url, **fields):
    """A new tab, which fails the test if it asks anything of another host."""

    def require_our_host(request):
        if not request.url.startswith((url, "data:")):
            pytest.fail(request.url)

    page = browser.new_context().new_page()
    page.on("request", require_our_host)
    page.goto(url)
    for label, value in fields.items():
        page.get_by_label(label).fill(value)
    press(page, "Enter")
    return page


def press(page, key):
    page.wait_for_function("() => performance.now() > 500")
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, name):
    """Returns the text of the page that follows, in which nobody's text may have become an image."""
    with page.expect_navigation():
        page.get_by_text(name).first.click()
    assert page.locator("img").count() == 0
    return page.inner_text("body")


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_text(name).first.click()
    return download.value.path()


def file(name, content):
    """For a field that takes a file."""
    if isinstance(content, str):
        content = content.encode()
    return {"name": name, "mimeType": "text/plain", "buffer": content}
