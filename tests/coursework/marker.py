"""A marker at written.html, in the Chromium that is on PATH."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright


@contextlib.contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
    assert path, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Marker:
    """One tab. Markers who share a context share a browser."""

    def __init__(self, context, folder, name=None):
        self.folder, self.page = folder, context.new_page()
        self.page.goto((folder / "out/written.html").as_uri())
        if name:
            self.page.get_by_label("Your name").fill(name)

    def answer(self, student, question="q2"):
        found = self.page.locator(f"#{question} > article").filter(has_text=student)
        found.scroll_into_view_if_needed()
        return found

    def state(self, student, question="q2"):
        return self.answer(student, question).locator(".state")

    def mark(self, student, *lines, question="q2", comment=None):
        found = self.answer(student, question)
        for line in lines:
            found.get_by_role("checkbox").nth(line - 1).click()
        if comment:
            found.get_by_label("Comment for the student").fill(comment)

    def save(self, name=None):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="Save marks file").click()
        path = self.folder / "out" / (name or download.value.suggested_filename)
        download.value.save_as(path)
        return path
