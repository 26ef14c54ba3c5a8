"""Numbers and text of any script, on synthetic cells."""

import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.tables.encoding.text.terms import TermCounts
from demur.tables.io.reading import read_table
from demur.tables.parsing.classes import find_classes
from demur.tables.parsing.columns import Column
from demur.tables.parsing.schema import Schema

CHARACTERS = list(map(chr, range(sys.maxunicode + 1)))
ZEROS = [c for c in CHARACTERS if unicodedata.decimal(c, None) == 0]
CURRENCIES = [c for c in CHARACTERS if unicodedata.category(c) == "Sc"]
AMOUNTS = np.random.default_rng(0).integers(100, 90_000, 120).tolist()


def column_of(cells):
    return Schema.infer(pd.DataFrame({"x": cells})).columns[0]


def read(training, new=None):
    """None for a row that has a problem."""
    column = training if isinstance(training, Column) else column_of(training)
    parsed = Schema((column,)).parse(pd.DataFrame({"x": training if new is None else new}))
    rows = zip(parsed.features["x"], parsed.problems, strict=True)
    return [None if problem else value for value, problem in rows]


def in_script(text, zero):
    return text.translate({ord("0") + n: ord(zero) + n for n in range(10)})


def test_the_digits_of_every_script_are_numbers():
    cells = [in_script("-1,234,567,890.5", zero) for zero in ZEROS]
    assert read([1.5, 2], cells) == [-1_234_567_890.5] * len(ZEROS)


@pytest.mark.parametrize("zero", "۰٠०০๐")
def test_dates_and_codes_of_another_script_keep_their_kind(zero):
    days = pd.date_range("2024-01-10", periods=20)
    assert read([in_script(day, zero) for day in days.strftime("%d/%m/%Y")]) == list(days)
    assert column_of([in_script(code, zero) for code in ("007", "012")]).kind == "category"


def test_arabic_marks_read_in_one_way_whatever_the_separator(tmp_path):
    rows = ["۱٫۲۳۴;۱٬۲۳۴;۴۵٪", "\u200e−۲٫۵۰۰;۲٬۵۰۰;\u061c٧٫٥٪"]
    (tmp_path / "t.csv").write_text("\n".join(["a;b;c", *rows]), "utf-8")
    expected = {"a": [1.234, -2.5], "b": [1234, 2500], "c": [0.45, 0.075]}
    assert read_table(tmp_path / "t.csv").to_dict("list") == expected


def test_every_currency_sign_may_stand_on_either_side():
    for sign in CURRENCIES:
        assert read([f"{sign}1,200.50", f"30.25 {sign}"]) == [1200.5, 30.25], sign


@pytest.mark.parametrize(
    "form",
    [
        *("{}円", "{} zł", "{} Kč", "{}원", "{} руб.", "{} тыс. ₽", "{} บาท", "{} টাকা", "{} ر.س"),
        *("{}㎡", "{} км/ч", "{} sq ft", "HK${}", "JPY {}", "Rs. {}", "RM{}.00", "R {}", "S/ {}"),
    ],
)
def test_a_unit_may_be_of_any_script(form):
    cells = list(map(form.format, AMOUNTS))
    assert read(cells) == AMOUNTS
    assert read(cells, [form.format(7), "7", "7 kg"]) == [7, 7, None]


@given(st.integers(1, 10**12 - 1))
def test_amounts_in_myriads_are_multiplied_out(amount):
    groups = {"億": amount // 10**8, "万": amount // 10**4 % 10**4, "": amount % 10**4}
    written = "".join(f"{count:,}{name}" for name, count in groups.items() if count)
    column = Column("x", "number", "", ".,", "円")
    assert read(column, [f"{written}円"]) == [amount]


def test_numerals_may_follow_a_fraction_or_each_other():
    cells = ["5.3万円", "9800円", "2千5百万円", "1.2万亿円", "1億2千万円", "５．３万円"]
    assert read(cells) == [53_000, 9800, 25e6, 1.2e12, 1.2e8, 53_000]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([f"DRG {400 + n % 70}" for n in range(700)], "category"),
        ([f"E11.{n % 40}" for n in range(200)], "category"),
        ([f"INV {1000 + n}" for n in range(200)], "identifier"),
        ([f"AB-{n}" for n in AMOUNTS], "identifier"),
        (["1 kg", "2 кг"] * 20, "category"),
    ],
)
def test_codes_are_no_amounts(cells, kind):
    assert column_of(cells).kind == kind


@pytest.mark.parametrize("form", ["DRG {0}", "{0} household {1}"])
def test_many_classes_with_a_number_in_their_name_are_no_measurement(form):
    names = [form.format(n, "abcdefg"[n % 7]) for n in range(70)]
    assert len(find_classes(pd.Series(names * 3), False, [])) == 70


def test_numbered_labels_say_nothing_of_the_decimal_mark():
    labels = [f"1.{n} household {letter}" for n, letter in enumerate("abcdefg")]
    cells = pd.DataFrame({"label": labels, "mass": "2,5", "cost": ["1,250"] * 6 + ["7"]})
    assert Schema.infer(cells).parse(cells).features["cost"][0] == 1.25


@pytest.mark.parametrize("cell", ["1½", "1–2", "≥5", "3×2"])
def test_other_signs_are_no_units(cell):
    assert column_of([cell, cell.replace("1", "4").replace("5", "6"), "n/a"]).kind == "category"


def test_stored_units_read_as_they_did():
    assert read(Column("x", "number", "", ".", "usd", magnitudes=True), ["USD 3m"]) == [3e6]
    assert read(Column("x", "number", "", ".", "$usd"), ["$3 USD"]) == [3]
    assert read(Column("x", "category", "", levels=("۱۲", "5万円")), ["5万円", "۱۲"]) == [
        "5万円",
        "۱۲",
    ]
    assert " ۱۲ " in TermCounts.of(pd.Series(["۱۲"])).names


@pytest.mark.parametrize(
    ("first_letter", "mark", "space"),
    [("ក", "ា", ""), ("က", "ာ", ""), ("ก", "ี", ""), ("ທ", "ີ", ""), ("ཀ", "ི", "་"), ("ꀀ", "", "")],
    ids=["Khmer", "Burmese", "Thai", "Lao", "Tibetan", "Yi"],
)
def test_sentences_without_spaces_are_text_and_single_words_are_labels(first_letter, mark, space):
    random = np.random.default_rng(0)
    syllables = [chr(ord(first_letter) + n) + mark for n in range(7)]
    words = ["".join(random.choice(syllables, 2)) for _ in range(200)]
    assert column_of([space.join(random.choice(words, 6)) for _ in words]).kind == "text"
    assert column_of(words * 3).kind == "category"


@pytest.mark.parametrize(
    "cells",
    [
        [True, False],
        pd.array([True, False], "boolean"),
        pd.Series([True, 0], dtype=object),
        ["TRUE", "falsch"],
    ],
)
def test_true_and_false_are_the_1_and_0_of_a_flag_and_of_nothing_else(cells):
    assert read([0, 1, None], cells) == [1, 0]
    assert read([0, 1, 35], cells)[0] is None
