import pytest

from demur.settings.table import FileSettings
from demur.tables.io.later_files import settings_for
from demur.tables.io.reading import read_cells

STUDY = FileSettings(separator="~", header=2, encoding="cp1250", decimal=",")


@pytest.mark.parametrize("separator", "~;")
@pytest.mark.parametrize("title", ["", "Export\n"])
@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
def test_a_later_file_may_be_saved_as_the_table_was_or_not(tmp_path, separator, title, encoding):
    text = f"{title}town~cost\nGyőr~1,250\nEger~2,500\n".replace("~", separator)
    (path := tmp_path / "new.csv").write_text(text, encoding)
    settings = settings_for(path, STUDY, ["Town", "cost"])
    assert read_cells(path, settings).cells["town"].tolist() == ["Győr", "Eger"]
    assert settings.decimal == ","
