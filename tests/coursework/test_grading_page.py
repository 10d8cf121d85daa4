"""Marking in written.html."""

import shutil

import pytest
from classroom import (
    PNG,
    QUIZ,
    SOURCE,
    column,
    enter,
    feedback,
    hand_in,
    inserted,
    notebook,
    run,
    text_cell,
)
from marker import Marker, chromium
from playwright.sync_api import expect

from coursework.authoring import source

pytestmark = pytest.mark.system

ACTIVE = (
    "<img src=x.png onerror='document.title=1'> <script>document.title=1</script> ![](y.png) "
    r"$\href{x}{a}$ $\mmlToken{mi}[href='x']{b}$ $\require{html}$ $\renewcommand{\alpha}{7}$"
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as found:
        yield found


@pytest.fixture
def computer(browser):
    """Makes browsers that share nothing."""
    yield lambda: browser.new_context(viewport={"width": 1400, "height": 900})
    for context in browser.contexts:
        context.close()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    stray = inserted(notebook(q2=""), "### Question 1", text_cell("It is one half."))
    pasted = notebook(q2=rf"$\alpha$ ![](data:image/png;base64,{PNG})")
    hand_in(
        folder, {"Anna.ipynb": notebook(q2=ACTIVE), "Benny.ipynb": pasted, "Cyril.ipynb": stray}
    )
    assert run(folder, *SOURCE) == 0
    return folder


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "copy")


def test_the_page_stands_alone_and_nothing_a_student_wrote_acts(folder, computer):
    context, requests, errors = computer(), [], []
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", errors.append)
    marker = Marker(context, folder)
    expect(marker.answer("Benny").locator("svg [data-c='1D6FC']")).to_have_count(1)  # an alpha
    expect(marker.answer("Benny").locator("img")).to_have_js_property("naturalWidth", 1)
    expect(marker.answer("Cyril").locator(".work").get_by_text("It is one half.")).to_be_visible()
    assert marker.page.title() == "quiz: written answers" and not errors
    assert marker.page.locator("article a").count() == 0
    assert [url for url in requests if not url.startswith("data:")] == [marker.page.url]


def test_an_empty_answer_is_shown_with_what_was_written_under_other_questions(tmp_path, computer):
    work = notebook(source.read("hw1"), q6="", q8="#### Ex. 6(b)\n\nThe pool is a softmax.")
    hand_in(tmp_path, {"Omar.ipynb": work})
    assert run(tmp_path, name="hw1") == 0
    marker = Marker(computer(), tmp_path)
    expect(marker.answer("Omar", "q6").get_by_text("is a softmax").first).to_be_visible()
    expect(marker.answer("Omar", "q3")).not_to_contain_text("is a softmax")


def test_an_old_marks_file_copied_over_a_new_one_undoes_nothing(folder, computer, capsys):
    marker = Marker(computer(), folder, "Jo")
    marker.mark("Anna", 1)
    old = marker.save().read_bytes()
    marker.mark("Anna", 2)
    path = marker.save()
    assert run(folder) == 0 and column(folder, "q2")["Anna"] == "3"
    path.write_bytes(old)
    assert run(folder) == 1 and "replaced by an older copy" in capsys.readouterr().err
    Marker(computer(), folder, "Jo").save()
    assert run(folder) == 0 and column(folder, "q2")["Anna"] == "3"


def test_a_class_can_be_marked_by_keyboard_alone(folder, computer):
    marker = Marker(computer(), folder)
    keys = marker.page.keyboard
    keys.type("j2cjust 1 slip")
    keys.press("Escape")
    keys.type("n0nm2,5")
    keys.press("Escape")
    expect(marker.page.locator("nav")).to_contain_text("3/3")
    marker.save()
    assert run(folder) == 0
    assert column(folder, "q2") == {"Anna": "2", "Benny": "0", "Cyril": "2.5"}
    assert "just 1 slip" in feedback(folder, "Anna")


def test_a_number_out_of_range_leaves_no_mark(folder, computer):
    marker = Marker(computer(), folder)
    marker.page.keyboard.type("jm25")
    expect(marker.state("Anna")).to_have_text("not marked")


def test_nothing_is_lost_to_a_reload_a_closed_tab_a_second_tab_or_a_new_page(folder, computer):
    context = computer()
    first, second = Marker(context, folder, "Jo"), Marker(context, folder)
    first.mark("Anna", 1, comment="Half typed")
    second.mark("Benny", 2)
    expect(first.state("Benny")).to_have_text("marked 2")
    first.page.close()
    second.page.reload()
    second.mark("Anna", 2)
    second.page.close()
    hand_in(folder, {"Aaron.ipynb": notebook()})
    assert run(folder) == 0
    third = Marker(context, folder)
    expect(third.answer("Anna").locator("textarea")).to_have_value("Half typed")
    assert third.save().name == "marks-quiz-Jo.json"
    assert run(folder) == 0
    assert column(folder, "q2") == {"Aaron": "", "Anna": "3", "Benny": "2", "Cyril": ""}


def test_another_assignment_in_the_same_browser_is_kept_apart(folder, computer, tmp_path, capsys):
    other = tmp_path / "other"
    hand_in(other, {"Anna.ipynb": notebook(q2=ACTIVE)})
    shutil.copy(QUIZ.path, other / "test.md")
    assert run(other, "--source", other, name="test") == 0
    context = computer()
    Marker(context, folder).mark("Anna", 1)
    marker = Marker(context, other)
    expect(marker.state("Anna")).to_have_text("not marked")
    shutil.copy(marker.save(), folder / "out")
    assert run(folder) == 1 and "holds marks for test" in capsys.readouterr().err


def test_a_later_download_wins_whatever_it_is_called_and_can_move_to_another_computer(
    folder, computer
):
    marker = Marker(computer(), folder, "Jo")
    marker.mark("Anna", 1, 2, comment="First thought")
    marker.mark("Benny", 1)
    marker.save("marks.json")
    marker.mark("Anna", 2, comment="Second thought")
    marker.answer("Benny").get_by_role("button", name="Clear").click()
    later = marker.save("marks (1).json")
    elsewhere = Marker(computer(), folder, "Jo")
    elsewhere.page.locator("#load").set_input_files(later)
    expect(elsewhere.state("Anna")).to_have_text("marked 1")
    assert run(folder) == 0 and column(folder, "q2") == {"Anna": "1", "Benny": "", "Cyril": ""}
    assert "Second thought" in feedback(folder, "Anna") and "First" not in feedback(folder, "Anna")


def test_two_markers_merge_and_a_conflict_is_named_and_settled(folder, computer, capsys):
    jo, kim = Marker(computer(), folder, "Jo"), Marker(computer(), folder, "Kim")
    jo.mark("Anna", 1, comment="From Jo.")
    kim.mark("Anna", 2, comment="From Kim.")
    jo.mark("Benny", 1)
    kim.mark("Benny", 1)
    jo.save(), kim.save()
    assert run(folder) == 1
    assert "q2 of Anna: 1 in marks-quiz-Jo.json (Jo), but 2 in" in capsys.readouterr().err
    assert column(folder, "q2") == {"Anna": "", "Benny": "1", "Cyril": ""}
    jo.page.reload()
    expect(jo.state("Anna")).to_contain_text("disagree")
    jo.mark("Anna", 1, 2)
    kim.mark("Anna", comment="From Kim, again.")
    jo.save(), kim.save()
    assert run(folder) == 0 and column(folder, "q2")["Anna"] == "3"
    assert all(text in feedback(folder, "Anna") for text in ("From Jo.", "From Kim, again."))


def test_the_page_can_replace_a_mark_from_the_spreadsheet(folder, computer):
    enter(folder, "Anna", q2=1)
    assert run(folder) == 0
    marker = Marker(computer(), folder)
    expect(marker.state("Anna")).to_have_text("marked 1")
    marker.mark("Anna", 2)
    marker.save()
    assert run(folder) == 0 and column(folder, "q2")["Anna"] == "2"


def test_a_mark_made_on_an_old_page_is_flagged_until_it_is_kept(folder, computer):
    marker = Marker(computer(), folder)
    hand_in(folder, {"Anna.ipynb": notebook(q2="Other words.")})
    assert run(folder) == 0
    marker.mark("Anna", 2)
    marker.save()
    assert run(folder) == 0 and "q2 was rewritten" in column(folder, "flags")["Anna"]
    marker.page.reload()
    marker.answer("Anna").get_by_role("button", name="Keep this mark").click()
    marker.save()
    assert run(folder) == 0
    assert (column(folder, "flags")["Anna"], column(folder, "q2")["Anna"]) == ("", "2")


def test_students_see_only_the_lines_that_they_earned_and_only_if_allowed(folder, computer):
    marker = Marker(computer(), folder)
    marker.mark("Benny", 1)
    marker.save()
    for options, shown in ([], False), (["--show-rubric"], True), ([], True):
        assert run(folder, *options) == 0
        page = feedback(folder, "Benny")
        assert ("Sets up the equation" in page) == shown
        assert "Solves it" not in page and "Exactly when" not in page and PNG in page


def test_names_can_be_hidden(folder, computer):
    marker = Marker(computer(), folder)
    marker.page.get_by_label("Hide names").check()
    marker.page.reload()
    marker.page.get_by_text("The student's code").first.click()
    text = marker.page.locator("body").inner_text().lower()
    assert "it is one half" in text and not any(name in text for name in ("anna", "benny", "cyril"))
