"""All that a student added reaches the marker, as Jupyter shows it and with nothing that acts."""

import base64
import re

import pytest
from bs4 import BeautifulSoup
from classroom import PNG, QUIZ, as_bytes, code_cell, inserted, notebook, text_cell
from hypothesis import given
from hypothesis import strategies as st

from coursework.authoring import source
from coursework.grading.collecting import hand_ins
from coursework.grading.collecting.archives import File
from coursework.grading.reading import answers, flags, formulas
from coursework.grading.reading.markup import Renderer
from coursework.grading.reporting import mathml

HW1 = source.read("hw1")
PICTURE = f"data:image/png;base64,{PNG}"


def read(work, assignment=QUIZ, **others):
    contents = {"a.ipynb": as_bytes(work), **others}
    files = [File((name,), 0, lambda c=content: c) for name, content in contents.items()]
    hand_in = hand_ins.read(files, assignment, [])
    return answers.read(hand_in, assignment, answers.handout_digests(assignment))


def shown(blocks):
    return BeautifulSoup("".join(block.html for block in blocks), "html.parser")


def rendered(text):
    return BeautifulSoup(Renderer().markdown(text), "html.parser")


def maths(page):
    return ["".join(formula.text.split()) for formula in page.select(".math")]


@pytest.mark.parametrize("name", source.names(source.ASSIGNMENTS))
def test_the_untouched_handout_adds_nothing(name):
    assignment = source.read(name)
    work = read(notebook(assignment, blank=True), assignment)
    assert work == answers.Work({question.name: [] for question in assignment.written})


def test_an_answer_is_found_wherever_under_its_question_it_was_typed():
    cells = notebook(blank=True)["cells"]
    at = next(i for i, cell in enumerate(cells) if "Even odds" in cell["source"])
    cells[at]["source"] += "\n\nfirst"
    photo = text_cell("second ![a](attachment:a.png)", attachments={"a.png": {"image/png": PNG}})
    printed = code_cell("third ") | {"outputs": [{"text": [" fourth"]}]}
    cells[at + 1 : at + 2] = [photo, printed, {"cell_type": "raw", "source": " fifth"}]
    work = read({"cells": cells})
    page = shown(work.answers["q2"])
    assert page.text.split() == ["first", "second", "third", "fourth", "fifth"]
    assert [picture["src"] for picture in page("img")] == [PICTURE]
    assert flags.in_work(work, QUIZ) == []


@pytest.mark.parametrize(
    "heading", ["### Question 5.1", "### Question 3 (a)", "## Two opinions", "### Question 3. Mine"]
)
def test_a_students_own_heading_does_not_end_an_answer(heading):
    cells = text_cell(f"{heading}\n\nsecond"), text_cell(heading), text_cell("third")
    work = read(inserted(notebook(HW1, q3="first"), "**Answer 3.**", *cells), HW1)
    assert re.findall("first|second|third", shown(work.answers["q3"]).text) == [
        "first",
        "second",
        "third",
    ]


def test_an_answer_put_under_another_question_is_shown_under_both_and_flagged():
    stray = text_cell("**Question 8:** misplaced")
    work = read(inserted(notebook(HW1), "**Answer 3.**", stray), HW1)
    assert all("misplaced" in shown(work.answers[name]).text for name in ("q3", "q8"))
    assert "it is unclear whether some text answers q8" in flags.in_work(work, HW1)


def test_merged_cells_are_told_apart():
    text = [c["source"] for c in notebook(HW1, q3="three", q6="six")["cells"]]
    work = read({"cells": [text_cell("\n\n".join(t for t in text if t[0] in "#*"))]}, HW1)
    assert [shown(work.answers[name]).text.strip() for name in ("q3", "q6")] == ["three", "six"]


@given(st.data())
def test_text_added_anywhere_reaches_the_marker_and_is_flagged_unless_it_is_in_an_answer(data):
    cells = notebook(HW1)["cells"]
    at = data.draw(st.integers(0, len(cells) - 1))
    how = data.draw(st.sampled_from(["markdown", "raw", "line", "paragraph", "start", "word"]))
    text = cells[at]["source"]
    if how in ("markdown", "raw") or cells[at]["cell_type"] == "code":
        cells.insert(at, {"cell_type": how if how == "raw" else "markdown", "source": "ZEBRA"})
    else:
        edits = {
            "line": f"{text}\nZEBRA",
            "paragraph": f"{text}\n\nZEBRA",
            "start": f"ZEBRA {text}",
        }
        cells[at]["source"] = edits.get(how, text.replace(" ", " ZEBRA ", 3))
    work = read({"cells": cells}, HW1)
    in_answer = any("ZEBRA" in shown(blocks).text for blocks in work.answers.values())
    flagged = "text outside the written answers" in flags.in_work(work, HW1)
    assert in_answer or (flagged and "ZEBRA" in shown(work.elsewhere).text)


def test_text_that_most_of_the_class_has_is_still_shown_but_not_held_against_them():
    other = inserted(notebook(), "### Question 1", text_cell("An older wording."))
    works = list(map(read, [*[other] * 4, inserted(other, "older", text_cell("Mine."))]))
    assert answers.excuse_shared(works[:4]) == []
    assert [block.text for block in answers.excuse_shared(works)] == ["An older wording."]
    assert [bool(flags.in_work(work, QUIZ)) for work in works] == [False] * 4 + [True]
    assert all("An older wording." in shown(work.elsewhere).text for work in works)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("So\n$$\na\n+ b\n- c\n$$\nand *then* $x_1 * y_1 * z$.", ["a+b-c", "x_1*y_1*z"]),
        ("$ a < b $ and $$c > d$$", ["a<b", "c>d"]),
        (r"$\text{if $x$}$", [r"\text{if$x$}"]),
        ("$a$$b$", ["a", "b"]),
        ("\\begin{align}\na &= b \\\\\n# c\n\\end{align}", [r"\begin{align}a&=b\\#c\end{align}"]),
        (r"\\(a\\) and \\[b\\]", ["a", "b"]),
        ("It costs $5.\n\nOr $6.", []),
        (r"\$5 or \$6, `$a$`" + "\n```\n$b$\n```\n\n    $c$", []),
        (
            r"$\newcommand{\v}[1]{\mathbf{#1}}$ $\v x + \v{yz} + \vec a$",
            [r"\mathbf{x}+\mathbf{yz}+\veca"],
        ),
        (r"$\def\R{\mathbb R}\DeclareMathOperator{\sm}{sm}\sm\R$", [r"\operatorname{sm}\mathbbR"]),
        (r"$\newcommand\p[2][2]{#2^#1} \p a \p[3]b$", ["a^2b^3"]),
    ],
)
def test_formulas_are_taken_out_before_markdown_is_read(text, expected):
    page = rendered(text)
    assert maths(page) == expected and not page.select("li, h1")


@given(st.text("ab $\\{}`\n()", max_size=40))
def test_finding_formulas_loses_no_character(text):
    assert "".join(getattr(piece, "typed", piece) for piece in formulas.split(text)) == text


def test_a_macro_holds_in_its_own_notebook_alone_and_an_endless_one_is_shown_as_typed():
    first = notebook(q2=r"$\alpha$")
    first["cells"].insert(0, text_cell(r"$\renewcommand{\alpha}{\beta}$"))
    assert maths(shown(read(first).answers["q2"])) == [r"\beta"]
    assert maths(shown(read(notebook(q2=r"$\alpha$")).answers["q2"])) == [r"\alpha"]
    assert rendered(r"$\def\a{\a\a}\a$").code.text == r"$\def\a{\a\a}\a$"


def test_harmless_html_is_kept_and_other_tags_are_shown_as_text():
    page = rendered(
        "a<br>x<sub>1</sub> <my answer> <!-- b -->\n\n<table><tr><td>$c$</td></tr></table>"
    )
    assert page.br and page.sub.text == "1" and maths(page.td) == ["c"]
    assert "<my answer> <!-- b -->" in page.text
    assert rendered("[here](https://example.org/a)").text.strip() == "here (https://example.org/a)"


ACTIVE = [
    *[
        "<script>a()</script>",
        "<style>*{}</style>",
        "<svg/onload=a()>",
        "<iframe/src=x>",
        "<base/href=x>",
    ],
    *[
        "<img src=x onerror=a()>",
        '<img alt="',
        '<p style="color:red" hidden id=save>',
        "$",
        '"',
        ">",
    ],
    *["![", "](//example.org/x)", "[a](javascript:a())", "<a href=x>", "<!--", "</p>", "\n\n", "`"],
    *[
        f'<img src="{PICTURE}" alt="$x" onload="a()$">',
        r"\href{x}{y}",
        r"\text{<img src=x>}",
        "<code>",
    ],
]


@given(st.lists(st.sampled_from(ACTIVE), max_size=8).map("".join))
def test_nothing_that_a_student_types_can_run_fetch_or_hide(text):
    typed = Renderer().markdown(text)
    for page in typed, mathml.typeset(typed), Renderer().clean(text, {}):
        for tag in BeautifulSoup(page, "html.parser")():
            assert tag.name not in ("script", "style", "svg", "iframe", "base", "a")
            assert not [a for a in tag.attrs if re.match("on|style|href|hidden|id", a)]
            assert tag.get("src", PICTURE) == PICTURE


def test_pictures_are_shown_in_their_places_and_a_missing_one_is_flagged():
    text = (
        f'one ![]({PICTURE}) two <img src="{PICTURE}"> three ![](img/my%20photo.png) ![](gone.png)'
    )
    work = read(notebook(q2=text), **{"my photo.png": base64.b64decode(PNG)})
    page = shown(work.answers["q2"])
    assert [picture["src"] for picture in page("img")] == [PICTURE] * 3
    assert page.img.next_sibling == " two " and PNG not in page.text + work.answers["q2"][0].text
    assert flags.in_work(work, QUIZ) == ["a picture is missing: gone.png"]


def test_a_picture_on_a_windows_drive_is_found_beside_the_notebook_or_is_named():
    text = r'![](C:\Users\ana\scan.png) <img src="D:/gone.png">'
    work = read(notebook(q2=text), **{"scan.png": base64.b64decode(PNG)})
    assert shown(work.answers["q2"]).img["src"] == PICTURE
    assert flags.in_work(work, QUIZ) == ["a picture is missing: D:/gone.png"]


def test_every_kind_of_output_is_shown():
    outputs = [
        {"data": {"image/png": PNG, "text/plain": "<Figure>"}},
        {"data": {"text/html": "<style>p{}</style><table><tr><td>cell</td></tr></table>"}},
        {"data": {"text/latex": "$x^2$"}},
        {"ename": "ValueError", "evalue": "bad"},
        {"data": 3},
        None,
    ]
    work = inserted(notebook(), "**Answer 2", code_cell("f()") | {"outputs": outputs})
    page = shown(read(work).answers["q2"])
    assert page.img and page.td.text == "cell" and "x^2" in maths(page)
    assert "ValueError: bad" in page.text and "p{}" not in page.text


def test_an_answer_past_the_limit_is_cut_and_flagged():
    work = read(notebook(q2="word " * 20_000))
    assert flags.in_work(work, QUIZ) == ["q2 is too long to show in full"]


def test_the_solution_is_flagged_even_with_new_comments_and_other_right_answers_are_not():
    def copied(**given):
        work = notebook(HW1, **({q.name: q.right_answers()[0] for q in HW1.coded} | given))
        return flags.Solutions(HW1).copied(hand_ins.code(work["cells"]), read(work, HW1))

    first, third = HW1.questions[0].parts["solution"], HW1.questions[2].parts["answer"]
    assert copied() == []
    assert copied(q1=first.replace("\n", "  # mine\n\n"), q3=f"I think: {third}") == [
        "q1, q3 is the same as the solution"
    ]


@pytest.mark.parametrize("name", source.names(source.ASSIGNMENTS))
def test_every_formula_in_the_model_answers_and_rubrics_can_be_set_for_feedback(name):
    text = "\n\n".join(part for q in source.read(name).written for part in q.parts.values())
    page = BeautifulSoup(mathml.typeset(typed := Renderer().markdown(text)), "html.parser")
    assert len(page("math")) == typed.count('class="math') > 20
    assert not [formula.text for formula in page("math") if re.search(r"[\\&]", formula.text)]
