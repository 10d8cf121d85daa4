import re

import numpy as np
import pandas as pd
import pytest
from hard_problems import T_X, T_Y
from numpy.testing import assert_allclose

from softmax_lib import infer, infer_formula
from softmax_lib.tables import Table, Wald


def test_a_frame_has_a_labelled_row_for_each_class_and_term():
    fit = infer(T_X, np.array(["bus", "walk", "car"])[T_Y], feature_names=["age"])
    frame = fit.table(0.9).to_frame()
    assert frame.index.names == ["class", "term"]
    assert list(frame) == ["coef", "se", "z", "p", "5%", "95%"]
    assert frame.loc[("car", "age"), "coef"] == pytest.approx(np.log(12))
    assert_allclose(frame["95%"], fit.intervals(0.9)[1].ravel())
    effects = fit.marginal_effects().to_frame()
    assert effects.loc[("bus", "age"), "effect"] == pytest.approx(1 / 7 - 1 / 2)


def test_names_stay_text_in_the_title_the_cells_and_the_notes():
    labels = np.array(["<i>", "a&b", "c"])[T_Y]
    data = pd.DataFrame({"<u>": labels, "<b>age": np.where(T_X[:, 0], "<s>", "<q>")})
    fit = infer_formula("`<u>` ~ `<b>age`", data)
    for table in fit.table(), fit.marginal_effects():
        assert all(name in str(table) for name in ("<b>age[T.<s>]", "<i>", "a&b", "<q>"))
        html = table._repr_html_()
        assert all(name in html for name in ("&lt;b&gt;age", "&lt;i&gt;", "a&amp;b", "&lt;q&gt;"))
        assert not re.search("<[biuqs]>", html)


def test_each_row_shows_two_digits_of_its_error_with_the_points_in_line():
    wald = Wald(np.array([[-12.5, 0.00123, -1e-9, 3e-12]]), np.array([[2, 0.00045, 0.5, 1e-12]]))
    lines = str(Table("", ["a"], list("wxyz"), wald.columns("coef", 0.95))).splitlines()[1:]
    shown = [" ".join(line.split()[-6:-4]) for line in lines]
    assert shown == ["-12.5000 2.0000", "0.00123 0.00045", "0.0000 0.5000", "3.00e-12 1.00e-12"]
    assert len({tuple(m.start() for m in re.finditer(r"\.", line)) for line in lines}) == 1


def test_a_chinese_character_takes_the_room_of_two_letters():
    chinese, latin = (str(infer(T_X, T_Y, feature_names=[name])) for name in ("年龄", "abcd"))
    assert chinese == latin.replace("abcd", "年龄")


def test_a_level_given_as_a_percentage_is_refused():
    with pytest.raises(ValueError, match="such as 0.95"):
        infer(T_X, T_Y).table(95)
