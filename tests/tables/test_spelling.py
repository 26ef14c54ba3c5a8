import pandas as pd
import pytest

from demur.errors import InputError
from demur.tables.parsing.spelling import truth_values


@pytest.mark.parametrize(
    "cells",
    [
        ["VERDADERO", "FALSO", ""],
        ["WAHR", "FALSCH", " "],
        ["PRAWDA", "FAŁSZ", None],
        ["ИСТИНА", "ЛОЖЬ", ""],
        ["DOĞRU", "YANLIŞ", ""],
        ["ΑΛΗΘΕΣ", "ΨΕΥΔΕΣ", ""],
        ["1,00", "0", ""],
        [1.0, 0.0, float("nan")],
        [True, False, None],
        pd.array([True, False, None], "boolean"),
    ],
)
def test_truth_values(cells):
    assert truth_values(pd.Series(cells)).tolist() == [True, False, False]


def test_a_value_that_is_neither_true_nor_false_is_named():
    with pytest.raises(InputError, match="'accepted' holds 'perhaps'"):
        truth_values(pd.Series(["TRUE", "perhaps"], name="accepted"))
