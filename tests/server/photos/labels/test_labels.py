import csv

import numpy as np
import pytest

from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.labels.labelling import label_faces, read_label_tables
from eigenloom.server.photos.labels.matching import FaceFinder

NAMES = ["001_03", "002_03", "010_03"]


def match_faces(cells, names, persons=None):
    return list(map(FaceFinder(names, persons).find, cells))


@pytest.fixture
def label(tmp_path):
    def label(*contents, names=NAMES, person=None):
        paths = [tmp_path / f"table{at + 1}.csv" for at in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content, encoding="utf-8")
        return label_faces(names, read_label_tables(paths), person)

    return label


def test_both_london_tables_label_both_london_folders(data):
    london = data / "london"
    names = [f"{path.parent.name}/{path.stem}" for path in london.glob("*/[0-9]*.jpg")]
    paths = [london / "london_info.csv", london / "london_faces_ratings.csv"]
    info, ratings = (list(csv.DictReader(path.read_text().splitlines())) for path in paths)
    facts = {row["face_id"]: row for row in info}
    means = {face: np.mean([int(row[f"X{face}"]) for row in ratings]) for face in facts}
    faces = [name[-6:-3] for name in names]

    labels = label_faces(names, read_label_tables(paths)).labels
    ages = [facts[face]["face_age"] for face in faces]
    assert list(labels) == ["face_age", "face_gender", "face_eth", "london_faces_ratings"]
    assert labels["face_age"] == tuple(None if age == "NA" else int(age) for age in ages)
    assert labels["face_gender"] == tuple(facts[face]["face_gender"] for face in faces)
    assert labels["london_faces_ratings"] == pytest.approx([means[face] for face in faces])


@pytest.mark.parametrize(
    "cell", ["1", "001", "X001", "1.0", "001_03", "001_03.JPG", "X001_03.tem", r"C:\lab\001_03.png"]
)
def test_any_usual_spelling_finds_the_face(cell):
    assert match_faces([cell], NAMES) == [(0,)]


def test_a_person_finds_all_their_faces_and_a_name_only_one():
    names, persons = ["s1/1", "s1/2", "s2/1", "s2/2"], ["s1", "s1", "s2", "s2"]
    cells = ["S2", "2", "s1/2.pgm", "s1.2", "s3"]
    assert match_faces(cells, names, persons) == [(2, 3), (2, 3), (1,), (1,), ()]


def test_a_cell_that_could_mean_either_of_two_faces_finds_neither():
    names = ["male/1_a", "female/1_a", "female/Zoë"]
    assert match_faces(["1", "1_a.jpg", "Male/1_a", "ZOE\u0308"], names) == [(), (), (0,), (2,)]


def test_rows_for_one_face_are_averaged_and_categories_lose_their_stray_case(label):
    labelling = label("face;score;Sex\n1;1,5;female\n001;2,5; Female\n2;NA;female\n10;4;MALE\n")
    assert labelling.labels == {"score": (2, None, 4), "Sex": ("female", "female", "MALE")}


@pytest.mark.parametrize("word", ["excluded", "n.a.", "#DIV/0!"])
def test_a_word_among_numbers_is_named_and_taken_for_no_value(label, word):
    labelling = label(f"face;score\n1;1,5\n2;{word}\n10;4\n")
    assert labelling.labels == {"score": (1.5, None, 4)}
    assert labelling.notes[-1].endswith(f"score, taken for no value: '{word}' (line 3).")


def test_unmatched_rows_and_faces_and_disagreements_are_reported(label):
    labelling = label("id,sex,age\n1,f,20\n1,m,20\n2,m,30\n77,m,40\nTotal,,n=4\n")
    notes = "\n".join(labelling.notes)
    assert labelling.labels == {"sex": (None, "m", None), "age": (20, 30, None)}
    assert "'77' (line 5), 'Total' (line 6)" in notes
    assert "table1.csv: 010_03." in notes
    assert "disagree on sex, so it is left unknown for: 001_03" in notes


@pytest.mark.parametrize(
    "content",
    [
        '"","code","score"\n"1",3,30\n"2",1,10\n"3",2,20\n',
        "participant,stimulus,score\n1,3,30\n2,1,10\n3,2,20\n",
        "rater,1,2,3\n1,9,19,29\n2,11,21,31\n3,10,20,30\n",
        "1,2,3\n10,20,30\n",
        "face,1,2,3,score\n1,0,0,0,10\n2,0,0,0,20\n3,0,0,0,30\n",
    ],
)
def test_numbered_rows_and_raters_are_not_taken_for_faces(label, content):
    labels = label(content, names=["1", "2", "3"]).labels
    assert labels.get("score", labels.get("table1")) == (10, 20, 30)


@pytest.mark.parametrize("corner", ["trait", "face"])
def test_a_table_on_its_side_gives_a_label_for_each_row(label, corner):
    labels = label(f"{corner},001,002,010\nage,20,30,40\nsex,f,m,f\n").labels
    assert labels == {"age": (20, 30, 40), "sex": ("f", "m", "f")}


def test_two_tables_keep_their_columns_of_one_name_apart(label):
    labels = label("id,score\n1,5\n", "id,score\n1,7\n").labels
    assert labels == {"score": (5, None, None), "table2.score": (7, None, None)}


def test_a_column_can_name_the_persons_that_another_table_labels(label):
    who = "file,Who\nIMG_1.jpg,anna\nIMG_2.jpg,ben\nIMG_3.jpg,Anna\n"
    names = ["IMG_1", "IMG_2", "IMG_3"]
    labelling = label(who, "name,age\nAnna,20\nBen,30\n", names=names, person="who")
    assert labelling.persons == ("anna", "ben", "anna")
    assert labelling.labels["age"] == (20, 30, 20)


@pytest.mark.parametrize(
    ("content", "person", "message"),
    [
        ("name,age\nanna,10\nben,44\n", None, "names none of the faces"),
        ("a,b\n1,2\n2,10\n10,1\n", None, "either 'a' or 'b'"),
        ("id,age\n1,20\n1,20\n2,3o\n10,40\n10,65+\n", None, r"'3o' .line 4., '65\+' .line 6"),
        ("id,age\n1,inf\n", None, "age holds inf, which is too large"),
        ("id,age\n1,-1.797e308\n1,-1.797e308\n", None, r"age holds -1.797e.308, which is too"),
        ("rater,001,002,010\nal,1,2,3\nbo,9e307,9e307,1\ncy,4,2,3\n", None, "too large"),
        ("id,trust\n1,2\n1,99\n2,7\n", None, "trust runs from 2 to 7, but also holds 99\\."),
        ("rater,001,002,010\nr1,1,-999.00,3\nr2,4,2,99\n", None, "also holds -999\\."),
        ("id,trust\n1,2\n1,99\n2,7\n2,98\n10,88\n", None, "also holds 88"),
        ("id,trust\n1,2\n1,9999999\n2,7\n", None, "also holds 9999999"),
        ("id,trust\n1,2\n2,7\n10,77\n", None, "also holds 77"),
        ("id,trust\n1,2\n2,7\n10,666\n", None, "also holds 666"),
        ("id,age\n1,18\n2,60\n10,-99\n", None, "also holds -99"),
        ("id,rt\n1,300\n2,2500\n10,-999\n", None, "also holds -999"),
        ("id,share\n1,96\n2,99\n10,-999\n", None, "also holds -999"),
        ("id,beard\n1,1\n2,1\n10,999\n", None, "also holds 999"),
        ("id,trust\n1,2\n2,7\n10,-9\n", None, "also holds -9\\."),
        ("id,age,Age\n1,20,21\n", None, "two columns"),
        ("001,24,female\n002,30,male\n010,41,male\n", None, "no headings"),
        ("id,who\n1,anna\n2,ben\n", "who", "no who, or more than one, for 010_03"),
        ("id,who\n1,anna\n", "person", "column of --labels: id, who"),
    ],
)
def test_a_table_that_cannot_be_trusted_stops_with_the_cause(label, content, person, message):
    with pytest.raises(InvalidInputError, match=message):
        label(content, person=person)


@pytest.mark.parametrize(
    "values", [(18, 54, 99), (0, 100, 99), (1, 7, 99.001), (99.8, 100, 99), (-40, 60, -99)]
)
def test_a_99_that_fits_among_the_other_values_is_one(label, values):
    assert label("id,x\n1,{}\n2,{}\n10,{}\n".format(*values)).labels == {"x": values}


@pytest.mark.parametrize("raters", [("al", "bo"), (1, 2)])
def test_who_rated_a_face_is_not_one_of_its_labels(label, raters):
    labelling = label("face,rater,rating\n1,{0},3\n1,{1},4\n2,{0},7\n2,{1},2\n".format(*raters))
    assert labelling.labels == {"rating": (3.5, 4.5, None)}
    assert "rating is a mean of values from 2 to 7." in labelling.notes
    assert "rater" not in " ".join(labelling.notes)


def ratings_by_numbered_raters(heading, cells):
    rows = [f"{rater},{cell},{20 + at}" for rater in (1, 2, 10) for at, cell in enumerate(cells)]
    return "\n".join([f"participant,{heading},rating", *rows])


@pytest.mark.parametrize("heading", ["stimuli", "face_image", "shown"])
def test_raters_numbered_like_the_faces_are_not_taken_for_them(label, heading):
    table = ratings_by_numbered_raters(heading, [f"{name}.jpg" for name in NAMES])
    assert label(table).labels["rating"] == (20, 21, 22)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (ratings_by_numbered_raters("shown", [1, 2, 10]), "'participant' or 'shown'"),
        ("id,001_03_attr,002_03_attr,010_03_attr\n1,4,5,6\n2,4,5,6", "mention faces"),
        (
            ",001_03,002_03,010_03\nage,30,31,32\nwarmth,4,5,6",
            "label to keep its rows apart, or rater",
        ),
    ],
)
def test_a_table_that_could_be_read_two_ways_is_refused(label, table, cause):
    with pytest.raises(InvalidInputError, match=cause):
        label(table)


def test_summary_rows_are_not_averaged_with_the_raters(label):
    labelling = label("rater,001,002,010\nanna,1,2,3\nbo,3,4,5\nMean,2,3,4\nSD,1.4,1.4,1.4")
    assert labelling.labels["table1"] == (2, 3, 4)
    assert any("Mean, SD" in note for note in labelling.notes)


HEAD = ",".join(NAMES)


@pytest.mark.parametrize(
    "extra",
    [
        "M,,2,3,4\nStd. Dev.,,.1,.1,.1\nN,,2,2,2",
        ",SD,.1,.1,.1",
        "Standard error,,.1,.1,.1",
        "3,f,excluded,excluded,excluded",
        "Response ID,Sex,How old?,How old?,How old?",
    ],
)
def test_rows_that_are_not_raters_are_left_out_and_named(label, extra):
    found = label(f"rater,sex,{HEAD}\n1,M,1,2,3\n2,f,3,4,5\n{extra}\n")
    assert found.labels == {"table1": (2, 3, 4)}
    assert "left out" in " ".join(found.notes)


def test_a_lone_man_among_the_raters_is_not_their_mean(label):
    found = label(f"rater_sex,{HEAD}\nF,1,1,1\nF,2,2,2\nM,6,6,6\n")
    assert found.labels == {"table1": (3, 3, 3)}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (f"rater,{HEAD}\n1,1,2,3\n2,3,4,5\nSkew,0,0,0", "line 4.*'Skew'"),
        (f"trait,{HEAD}\ntrust,1,2,3\n,3,4,5", "line 3, has nothing under trait"),
        (f"code,{HEAD}\nq1,1,2,3\nq2,3,4,5\nsex,m,f,f", "may not measure one thing"),
    ],
)
def test_a_row_that_may_mean_two_things_is_refused(label, rows, message):
    with pytest.raises(InvalidInputError, match=message):
        label(rows)


def test_a_long_table_keeps_its_traits_apart(label):
    ratings = ("trust", 1), ("Trust.", 3), ("dominance", 7)
    rows = [f"{name},30,{trait},{value}" for name in NAMES for trait, value in ratings]
    assert label("\n".join(["face,age,trait,rating", *rows])).labels == {
        "age": (30, 30, 30),
        "trust.rating": (2, 2, 2),
        "dominance.rating": (7, 7, 7),
    }


def test_no_table_takes_the_place_of_an_earlier_one(tmp_path):
    (tmp_path / "ratings.csv").write_text("face,score\n001_03,1\n002_03,2\n")
    with pytest.raises(InvalidInputError, match=r"both give ratings\.score"):
        label_faces(NAMES, read_label_tables([tmp_path / "ratings.csv"] * 3))


def test_persons_whose_numbers_differ_after_the_point_stay_apart(label):
    found = label("face,who\n001_03,1.1\n002_03,1.01\n010_03,1.1\n", person="who")
    assert found.persons == ("1.1", "1.01", "1.1")
