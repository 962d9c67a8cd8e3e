import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.errors import InvalidInputError
from eigenloom.formats import sheets
from eigenloom.formats.tables import read_table, write_table

# The option that silences this is missing from the releases that run on Python 3.10.
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

CLEAN = "face,age,score\nZoë,24,3.5\nJosé,,-0.25\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


def assert_is_the_clean_table(table):
    assert table.columns == ["face", "age", "score"]
    assert table.cells("Face") == ["Zoë", "José"]
    assert (table.numbers("age"), table.numbers("score")) == ([24, None], [3.5, -0.25])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        EUROPEAN.encode("cp1252"),
        EUROPEAN.replace(";", "\t"),
        "sep=;\r\n" + EUROPEAN,
        "Ratings, spring term\n\n" + EUROPEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\r\n"),
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace(",,", ",NA,").replace(",", " , "),
        CLEAN.replace("3.5", '"3,5"').replace("-", "−"),
        "My study,,\nExported,2024-01-05,\n,,\n" + CLEAN,
        "Study,of,faces\n\n" + CLEAN,
        ",face,age,score\n,Zoë,24,3.5\n,José,,-0.25\n",
        CLEAN.replace("José", "face,age,score\nJosé"),
        '"face" "age" "score"\n"Zoë" 24 3.5\n"José" NA -0.25\n',
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(read, content):
    assert_is_the_clean_table(read(content))


def test_an_excel_workbook_reads_as_the_clean_table(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this study"])
    sheet = workbook.create_sheet("Data")
    for row in (["Title"], [], ["face", "age", "score"], ["Zoë", 24, 3.5], ["José ", None, -0.25]):
        sheet.append(row)
    workbook.save(tmp_path / "misnamed.csv")
    table = read_table(tmp_path / "misnamed.csv")
    assert_is_the_clean_table(table)
    assert (table.cells("age")[0], table.lines) == ("24", [4, 5])


def test_a_workbooks_numbers_and_its_typed_text_do_not_settle_each_other(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["a", "b"], [1.234, "1,234"], ["2,5", 2.5]):
        workbook.active.append(row)
    workbook.save(tmp_path / "mixed.xlsx")
    table = read_table(tmp_path / "mixed.xlsx")
    assert table.numbers("a") == [1.234, 2.5]
    with pytest.raises(InvalidInputError, match="thousands mark"):
        table.numbers("b")


def test_utf_8_is_never_taken_for_a_windows_encoding(read):
    assert read("face,n\n害贬厘霸,1\nJosé Müller,2\n").cells("face") == ["害贬厘霸", "José Müller"]


@pytest.mark.parametrize(
    "content",
    [
        "1.5,-2,3\n4,5,6.25",
        "1,5;-2;3\n4;5;6,25",
        "1,5\t-2\t3\n4\t5\t6,25",
        "1.5e+00 -2 3\n4 5 6.25\n",
        "# weights\n1.5, -2, 3\n4, 5, 6.25\n",
    ],
)
def test_rows_of_numbers_need_no_header(read, content):
    table = read(content)
    assert not table.has_header
    assert [table.numbers(at) for at in range(3)] == [[1.5, 4], [-2, 5], [3, 6.25]]


def test_one_row_or_one_column_of_numbers_is_a_table(read):
    assert read("1,2,3").rows == [["1", "2", "3"]]
    assert read("1\n2.5\n3\n").numbers(0) == [1, 2.5, 3]


def test_a_short_first_row_of_numbers_is_not_taken_for_a_title(read):
    assert read("1,2\n3,4,5,6,7\n").rows[0] == ["1", "2", "", "", ""]


def test_headings_may_be_numbers(read):
    assert read("001,002\n3,4\n", header_optional=False).columns == ["001", "002"]
    assert read("0,1,2\n0.5,1.5,2.5\n").rows == [["0.5", "1.5", "2.5"]]


@pytest.mark.parametrize(
    "content", ['"","age"\n"a",1\n', '"age"\t"n"\n"a"\t1\t2\n', "age\tn\na\t1\t2\n"]
)
def test_the_row_names_of_a_data_frame_need_no_heading(read, content):
    table = read(content)
    assert (table.cells(0), table.numbers("age")) == (["a"], [1])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a;b\n1,234;x\n2,5;y", [1.234, 2.5]),
        ("a;b\n1,234;0,5", [1.234]),
        ("a;b\n1.234;x\n1.234,5;y", [1234, 1234.5]),
        ('a,b\n"1,234",x\n2.5,y', [1234, 2.5]),
        ("a,b\n1.234,x", [1.234]),
        ("a\tb\n1.234\t0,5", [1234]),
        ("a;b\n1 234,5;x\n50%;y", [1234.5, 0.5]),
    ],
)
def test_the_other_cells_settle_what_a_mark_means(read, content, expected):
    assert read(content).numbers("a") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\n7;y\n1,234;x", "line 3, a: 1,234 may hold"),
        ("a;b\n1.234;x", "Write 1.2340 or 1234"),
        ("a,b\n1,x\n\n2o,y", "line 4, a: '2o' is not a number"),
        ("a,b\n1_000,x", "not a number"),
        ("a,b\nx,1\ny,2,5\n", "line 3, has 3 cells under 2 headings"),
        ('a,b\n"x,1\ny,2\n', "line 2.*never closed"),
        ("a,A\n1,2", "two columns"),
        ("b,c\n1,2", "no column 'a'. It has: b, c"),
        ("\n,,\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "not a table"),
        (b"PK\x03\x04 cut short", "not a workbook"),
    ],
)
def test_what_is_ambiguous_or_wrong_gets_a_message_with_its_place(read, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(content).numbers("a")


def test_a_file_past_the_limit_is_refused(monkeypatch, read):
    monkeypatch.setattr(sheets, "MAX_BYTES", 10)
    with pytest.raises(InvalidInputError, match="Split it"):
        read(CLEAN)


@given(
    st.lists(
        st.tuples(
            st.text("=+-@'\",;\t\n aé1.", max_size=6).map(str.strip),
            st.none() | st.floats(allow_nan=False),
        ),
        min_size=1,
        max_size=5,
    )
)
def test_written_text_and_floats_come_back_and_no_text_is_a_formula(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_table(path, ["n", "=text", "value"], [(at, *row) for at, row in enumerate(rows)])
    table = read_table(path)
    assert list(zip(table.cells("=text"), table.numbers("value"), strict=True)) == rows
    with path.open(encoding="utf-8-sig", newline="") as file:
        for _, text, _ in csv.reader(file):
            assert not text.startswith(("=", "+", "-", "@")) or set(text[1:]) <= set("1.,")


def test_numpy_floats_are_written_as_plain_numbers(tmp_path):
    write_table(tmp_path / "w.tsv", ["a", "b"], [[np.float32(-0.1), np.float64(2.5)]])
    assert (tmp_path / "w.tsv").read_text() == "a\tb\n-0.1\t2.5\n"


@pytest.mark.parametrize("seed", range(40))
def test_a_matrix_reads_as_its_columns_do(read, seed):
    random = np.random.default_rng(seed)
    kinds = ["7", "-2e3", "1.5", "1.234", "0,25", "1,234", "1.234,5", "NA"]
    cells = random.choice(random.choice(kinds, 3), (3, 4))
    table = read("a;b;c;d\n" + "\n".join(map(";".join, cells)))
    try:
        expected = np.array([table.numbers(at) for at in (2, 0, 1)], float).T
    except InvalidInputError:
        with pytest.raises(InvalidInputError):
            table.matrix([2, 0, 1])
    else:
        np.testing.assert_array_equal(table.matrix([2, 0, 1]), expected)
