"""A hint needs evidence that singles its mistake out, and anything else said is a plain fact."""

import functools
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursework.authoring import key, source
from coursework.authoring.release import release
from coursework.running import probes, verdict


def seen(value):
    def f():
        if isinstance(value, Exception):
            raise value
        return value

    return probes.observe(lambda f: f(), {"f": f})


def told(got, right, **mistakes):
    """All that is said of some results, one for each check."""
    known = [[hint, list(map(seen, results))] for hint, results in mistakes.items()]
    recorded = {"checks": list(map(seen, right)), "clues": [], "rules": [], "mistakes": known}
    faults, _ = verdict.judge(lambda role: list(map(seen, got)) * (role == "checks"), recorded)
    return "\n".join(faults)


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=6), st.integers(0, 5))
def test_rounding_is_forgiven_but_a_change_of_value_or_shape_is_not(values, position):
    array = np.array(values)
    assert verdict.same(seen((1.5, values)), seen([1.5, array * (1 + 1e-9)]))
    assert not verdict.same(seen(array[:, None]), seen(array))
    array[position % len(values)] += 1e-4 * (1 + abs(array).max())
    assert not verdict.same(seen(array), seen(values))


@pytest.mark.parametrize(
    "got, known, hinted",
    [
        ([5, 7], [5, 7], True),
        ([5, ValueError("a")], [5, IndexError("b")], True),
        ([1, np.nan], [1, np.nan], True),
        ([5, 8], [5, 7], False),
        ([5, 2], [5, 7], False),
        ([ValueError("a"), 2], [ValueError("a"), 2], False),
        ([AssertionError("a"), 2], [AssertionError("a"), 2], False),
        ([0, np.nan], [0, np.nan], False),
        ([5], [5], False),
    ],
)
def test_a_hint_needs_wrong_numbers_and_agreement_on_every_check(got, known, hinted):
    assert ("Likely mistake: Known" in told(got, [1, 2][: len(got)], Known=known)) == hinted


def test_only_a_result_can_pass_a_check():
    assert not verdict.same({"kind": "done"}, seen(1))


def test_two_mistakes_that_fit_give_no_hint():
    one, other = [5, ValueError("a")], [5, ValueError("b")]
    assert "Likely" not in told(one, [1, 2], One=one, Other=other)


G = np.array([[0.0, 2, 5], [3, 4, -1]])


@pytest.mark.parametrize(
    "got, fact",
    [
        ((0.5, 7 * G), "Entry [0, 1] of part 2 of the result is 14, and should be 2."),
        ((0.5, 7 * G), "Part 1 is right. Part 2 is 7 times what it should be"),
        ((-0.5, G), "Part 1 has the wrong sign. Part 2 is right."),
        ((0.5, G - 3), "Part 2 is too low by 3"),
        ((0.5, G.T), "Part 2 is the transpose"),
        ((0.5, G.ravel()), "Part 2 has the right numbers in the wrong shape"),
        ((G, 0.5), "the right values, in another order"),
        (0.5, "is a number, and should be a number and an array of shape (2, 3)"),
    ],
)
def test_an_unknown_mistake_is_described(got, fact):
    assert fact in told([got], [(0.5, G)])


@pytest.mark.parametrize("pair", [tuple, list, np.array])
def test_a_pair_of_like_things_has_two_parts_however_it_is_held(pair):
    assert told([pair([G, 2 * G])], [(G, 2 * G)]) == ""
    assert "Part 1 is right. Part 2 has the wrong sign." in told([pair([G, -G])], [(G, G)])
    assert "part" not in told([pair([G, -G])], [np.array([G, G])]).lower()


def test_one_matrix_is_not_taken_for_a_pair_of_rows():
    assert "is an array of shape (2, 3), and should be an array of" in told([G], [(G, G)])


def test_a_missing_value_is_reported_for_its_own_check_alone():
    assert told([1, None], [1, 2]) == "\nf returns no value in this check."


@pytest.mark.parametrize("value", [0.5, (G, 0.5), {"loss": 0.5}])
def test_only_the_students_own_errors_are_quoted(value):
    def slopes(f):
        probes.assert_slopes(lambda t: f(t)[0], f(G)[1], G)

    def second_call_fails(f):
        return f(G), f()

    names = {"f": lambda t: value}
    assert probes.observe(slopes, names)["problem"].startswith("The check cannot use what f")
    assert probes.observe(second_call_fails, names)["problem"].startswith("TypeError")


@given(st.integers(0, 10**6))
def test_no_relation_is_claimed_between_unrelated_arrays(seed):
    got, right = np.random.default_rng(seed).normal(size=(2, 3, 3))
    assert re.fullmatch(r"Entry .* should be [-\d.e]+\.", told([got], [right]))


@functools.cache
def recorded(name):
    assignment, names = source.read(name), {"np": np}
    for item in assignment.items:
        if getattr(item, "role", "") == "given":  # its functions, which need no data
            exec(item.source[item.source.find("\ndef ") :], names)
    return assignment, key.record(assignment), names


@pytest.mark.parametrize(
    "name, number, old, new, hint",
    [
        ("hw1", 1, "Z.max(axis=1, keepdims=True)", "Z.max(1)", "The maxima have lost an axis"),
        ("hw1", 1, "np.exp(Z)", "np.exp(Z) + Z[:, 0]", ""),
        ("hw1", 2, "cumsum(D, axis=0)", "cumsum(D, 1)", "The running sum goes along the features"),
        ("hw1", 4, "members.max(axis=1)", "np.full(len(Z), Z.max())",
         "A group underflows when another lies far above it"),
        ("hw1", 4, "members.max(axis=1)", "abs(members).max(axis=1)",
         "A group underflows when its scores are far below zero"),
        ("hw1", 4, "members.max(axis=1)", "members.clip(0).max(axis=1)",
         "A group underflows when its scores are far below zero"),
        ("hw1", 5, "times.min(), rivals[times.argmin()]", "rivals[times.argmin()], min(times)",
         "The pair is in the wrong order"),
        ("hw1", 5, "times.min(), rivals[times.argmin()]", "2, 1", ""),
        ("hw3", 3, "len(Zs)", "len(Zs[0])", "The divisor is not the number of members"),
        ("hw3", 3, "np.log(len(Zs))", "np.log(len(Zs[0])) / 2", ""),
        ("hw4", 3, "size <= 1e-30 * np.sum(B * B)", "size < 1e-12", "An ordinary B is solved"),
        ("hw5", 3, "X[rows], y[rows]", "X, y", ""),
        ("hw5", 6, "(R * Z).sum(axis=0)", "0 * a", "The gradient in a is always 0"),
    ],
)  # fmt: skip
def test_a_mistake_that_resembles_another_never_gets_the_others_hint(name, number, old, new, hint):
    assignment, results, names = recorded(name)
    question = assignment.questions[number - 1]
    look = key.look_at(question, question.parts["solution"].replace(old, new), names)
    faults, _ = verdict.judge(look, results[question.name])
    said = "".join(faults).partition("Likely mistake: ")[2]
    assert any(faults) and said.startswith(hint) and bool(said) == bool(hint)


def test_release_names_the_hints_that_it_cannot_give_and_refuses_nothing(tmp_path, capsys):
    release(source.read("mine", Path(__file__).parent / "private_source"), tmp_path)
    silent = re.findall("get the hint '(.*?)'", capsys.readouterr().out)
    assert silent == ["See keepdims.", "There is no third axis.", "Do not divide in place."]
    assert (tmp_path / "mine/autograder.zip").exists()
