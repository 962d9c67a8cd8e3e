"""Rows are averaged only where they repeat one measure."""

import random
from contextlib import suppress
from statistics import fmean

import pytest

from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.labels.labelling import label_faces, read_label_tables

NAMES = ["001_03", "002_03", "010_03"]
FACES = ["001", "002", "010"]
HEAD = ",".join(FACES)
RATINGS = {"ann": (1, 2, 6), "bob": (4, 7, 3), "cy": (4, 3, 6)}
MEANS = (3, 4, 5)
TRUST, DOMINANCE = (1, 2, 4), (7, 5, 6)


@pytest.fixture
def labels(tmp_path):
    def labels(*lines):
        path = tmp_path / "t.csv"
        path.write_text("\n".join(lines).replace("|", "\n") + "\n", encoding="utf-8")
        return label_faces(NAMES, read_label_tables([path])).labels

    return labels


def joined(*cells):
    return ",".join(map(str, cells))


def wide(heading, rows):
    return [joined(heading, HEAD), *(joined(lead, *values) for lead, values in rows)]


def last(heading, rows):
    return [joined(HEAD, heading), *(joined(*values, lead) for lead, values in rows)]


def long(heading, rows):
    body = [
        joined(lead, *pair) for lead, values in rows for pair in zip(FACES, values, strict=True)
    ]
    return [joined(heading, "face", "t"), *body]


def with_trait(heading, rows):
    return wide(f"{heading},trait", [(f"{lead},t", values) for lead, values in rows])


NAMED = list(RATINGS.items())
NUMBERED = [(f"r{at}", values) for at, values in enumerate(RATINGS.values())]
every_layout = pytest.mark.parametrize("layout", [wide, last, long, with_trait])


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("face,masculinity|001,1|002,2||face,age|001,30|002,40", 5),
        ("face,masculinity|001,1|002,2|photo,age|010,30", 4),
        ("face,masculinity|001,1|002,2||code,age|010,30", 5),
        ("face,rating|001,1|002,2||face,rating|001,7|002,6", 6),
        ("face,rating|001,1|002,2|Dominance|001,7|002,6", 4),
        (f"rater,{HEAD}|1,1,2,3|2,1,2,3|rater,{HEAD}|1,7,6,5|2,7,6,5", 5),
        (f"Trust|rater,{HEAD}|1,1,2,3|2,1,2,3||Dominance|rater,{HEAD}|3,7,6,5|4,7,6,5", 6),
        (f"trait,{HEAD}|age,20,30,40|trait,010,002,001|sex,f,m,m", 3),
        (",001,002|1,1,2|2,3,4||,010_03,002_03|3,5,6", 5),
    ],
)
def test_a_second_table_in_one_file_is_refused_with_its_line(labels, table, line):
    with pytest.raises(
        InvalidInputError, match=rf"t\.csv .* second table, from line {line}\. Save"
    ):
        labels(table)


@pytest.mark.parametrize(
    "table",
    [
        f"rater,{HEAD}|1,2,3,4||rater,{HEAD}|2,4,5,6",
        "face,t|001,3|002,4||Men|face,t|010,5",
        "face,t||001,2||002,4||010,5||001,4",
        "rater,face,t|1,001,2|1,002,4||rater,face,t|2,001,4|2,010,5",
        f'Timestamp,{HEAD},comment|9:00,2,3,4,ok|9:10,3,4,5,"a|b|c"|9:20,4,5,6,',
    ],
)
def test_one_table_with_breaks_in_it_is_read_whole(labels, table):
    assert labels(table)["t"] == MEANS


@every_layout
@pytest.mark.parametrize("raters", [NAMED, NUMBERED], ids=["named", "numbered"])
@pytest.mark.parametrize("footer", ["Mean|SD|N|Max", "Mean rating", "95% CI", "Total (n=3)"])
def test_summaries_are_left_out_in_every_layout(labels, layout, raters, footer):
    rows = raters + [(name, (20, 21, 22)) for name in footer.split("|")]
    assert labels(*layout("rater", rows))["t"] == MEANS


@every_layout
@pytest.mark.parametrize(
    ("raters", "name"),
    [*((NAMED, name) for name in ["M", "N", "Max", "SE"]), (NUMBERED, "Max"), (NUMBERED, "Skew")],
)
def test_a_name_that_may_be_a_rater_or_a_summary_is_refused(labels, layout, raters, name):
    with pytest.raises(InvalidInputError, match=rf"t\.csv, line \d+: '{name}' may be a rater"):
        labels(*layout("rater", [*raters, (name, (7, 7, 7))]))


@every_layout
def test_max_counts_once_he_has_a_fuller_name(labels, layout):
    assert labels(*layout("rater", [*NAMED, ("Max B", (7, 4, 1))]))["t"] == (4, 4, 4)


@pytest.mark.parametrize(
    ("layout", "heading"), [(wide, "rater"), (long, "rater"), (wide, "rater_sex")]
)
def test_a_summary_in_another_language_is_known_by_its_values(labels, layout, heading):
    rows = [*NAMED, ("Mittelwert", MEANS), ("Streuung", (1.73, 2.65, 1.73))]
    with pytest.raises(InvalidInputError, match="'Streuung' may be a rater or a summary"):
        labels(*layout(heading, rows))


@pytest.mark.parametrize("heading", ["", "rater"])
def test_summaries_alone_are_refused_with_a_way_out_that_keeps_them_apart(labels, heading):
    rows = [("Mean", MEANS), ("SD", (1, 1, 2))]
    with pytest.raises(InvalidInputError, match=r"\(Mean, SD\).*head their column trait"):
        labels(*wide(heading, rows))
    assert labels(*wide("trait", rows)) == {"mean": MEANS, "sd": (1, 1, 2)}


def test_raters_of_average_income_are_not_an_average(labels):
    rows = zip(["average", "high", "average"], RATINGS.values(), strict=True)
    assert labels(*wide("rater_income", rows))["t"] == MEANS


def two_traits(first="trust", second="dominance"):
    return [(f"{r},{t}", v) for r in "12" for t, v in ((first, TRUST), (second, DOMINANCE))]


@pytest.mark.parametrize("layout", [wide, last, long])
@pytest.mark.parametrize("kinds", [("trust", "dominance"), ("Q1", "Q2"), (1, 2)])
@pytest.mark.parametrize("heading", ["scale", "condition", "key", "rater_task"])
def test_a_column_that_may_name_traits_is_refused_by_name(labels, layout, kinds, heading):
    with pytest.raises(InvalidInputError, match=rf"t\.csv, the rows differ in '{heading}'"):
        labels(*layout(f"rater,{heading}", two_traits(*kinds)))


@pytest.mark.parametrize("heading", ["trait", "Traits", "trait_name", "label"])
def test_a_column_that_says_it_names_traits_keeps_them_apart(labels, heading):
    found = labels(*long(f"rater,{heading}", two_traits()))
    assert (found["trust.t"], found["dominance.t"]) == (TRUST, DOMINANCE)
    assert labels(*wide(f"rater,{heading}", two_traits())) == {
        "trust": TRUST,
        "dominance": DOMINANCE,
    }


def test_two_columns_of_traits_both_part_the_rows(labels):
    rows = [("trust,mean", TRUST), ("trust,sd", (1, 1, 2)), ("dominance,mean", DOMINANCE)]
    assert labels(*long("trait,measure", rows)) == {
        "trust.mean.t": TRUST,
        "trust.sd.t": (1, 1, 2),
        "dominance.mean.t": DOMINANCE,
    }


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("face,trait,rating|001,trust,1|002,trust,2|010,dominance,7", "only one trait"),
        ("face,trait,rating|001,trust,1|001,,7", "line 3, has nothing under trait"),
        (f"item,{HEAD}|Q1,1,2,3|Q2,7,6,5", "'item'"),
        ("participant,condition,face,rating|a,1,001,1|b,2,001,7|c,1,001,2", "'condition'"),
        ("sex,face,rating|F,001,3|M,001,5|Mean,001,4|SD,001,1.4", "'sex'"),
        ("face,id,value|001,trust,1|001,dominance,7", "'id'"),
        ("face,task,rt|001,sex,500|001,age,900", "'task'"),
        ("rater,face,label,rating|a,001,trust,1|b,001,dominance,7", "'label'"),
    ],
)
def test_other_mixtures_of_traits_are_refused(labels, table, cause):
    with pytest.raises(InvalidInputError, match=cause):
        labels(table)


@pytest.mark.parametrize("uneven", [lambda rows: rows[:-1], lambda rows: [*rows, rows[-1]]])
def test_a_missed_or_doubled_trial_does_not_hide_a_column_of_codes(labels, uneven):
    rows = [(f"{r},{code}", (code + r, 2 * code, 7)) for r in (1, 2) for code in (1, 2, 3)]
    with pytest.raises(InvalidInputError, match="'scale'"):
        labels(*uneven(long("rater,scale", rows)))


def test_a_question_number_that_counts_the_trials_parts_nothing(labels):
    orders = {"ann": (1, 2, 3), "bob": (2, 3, 1), "cy": (2, 1, 3)}
    rows = [
        joined(r, *row) for r in orders for row in zip(FACES, orders[r], RATINGS[r], strict=True)
    ]
    assert labels("rater,face,question_number,t", *rows)["t"] == MEANS


@pytest.mark.parametrize("layout", [wide, long])
@pytest.mark.parametrize("heading", ["Sex (M/F)", "Age (years)", "age_years", "country", "year"])
def test_a_raters_particulars_are_no_obstacle(labels, layout, heading):
    rows = [(f"{name},{kind}", RATINGS[name]) for name, kind in zip(RATINGS, "aba", strict=True)]
    assert labels(*layout(f"rater,{heading}", rows))["t"] == MEANS


def test_the_heading_that_a_refusal_offers_for_averaging_works(labels):
    rows = [(f"{name},{kind}", RATINGS[name]) for name, kind in zip(RATINGS, "yny", strict=True)]
    with pytest.raises(InvalidInputError, match="or familiar_answer to average"):
        labels(*long("rater,familiar", rows))
    assert labels(*long("rater,familiar_answer", rows))["t"] == MEANS


def test_answers_headed_label_survive_a_rater_who_disagrees(labels):
    rows = ["a,001,male,412", "b,001,male,520", "a,002,female,398", "b,002,male,610"]
    assert labels("rater,face,label,rt", *rows)["label"] == ("male", None, None)
    rows = [row.rpartition(",")[0] for row in rows]
    assert labels("rater,face,label", *rows) == {"label": ("male", None, None)}


def trials():
    """Yield each trial's number, its rater's number, its face and its rating."""
    for rater, values in enumerate(RATINGS.values()):
        for at, (face, value) in enumerate(zip(FACES, values, strict=True)):
            yield 3 * rater + at, rater, face, value


def test_a_psychopy_export_is_averaged(labels):
    head = "image,trials.thisRepN,trials.thisN,slider.response,slider.rt,key_resp.keys,"
    head += "participant,session,date,expName,frameRate"
    rows = [
        f"{face}_03.jpg,0,{n % 3},{value},1.{n}2,{'fj'[n % 2]},"
        f"P{rater},001,2024_Jan_0{rater + 1}_1200,rate,59.9{rater}"
        for n, rater, face, value in trials()
    ]
    assert labels(head, *rows)["slider.response"] == MEANS


def test_a_jspsych_export_is_averaged_past_its_rows_without_answers(labels):
    rows = ["rt,stimulus,response,task,trial_type,trial_index,time_elapsed,internal_node_id,run_id"]
    for n, rater, face, value in trials():
        rest = f"{n % 3},{977 * n},0.0-{n % 3}.0,{rater}"
        rows.append(f"null,+,null,fixation,html-keyboard-response,{rest}")
        rows.append(f"null,{face}_03.jpg,null,look,image-keyboard-response,{rest}")
        rows.append(f"{400 + n},{face}_03.jpg,{value},rate,image-slider-response,{rest}")
    assert labels(*rows)["response"] == MEANS


def test_a_qualtrics_export_is_averaged(labels):
    head = "StartDate,Status,IPAddress,Progress,Duration (in seconds),Finished,ResponseId,"
    head += "LocationLatitude,UserLanguage,Gender,code"
    rows = [
        (",".join(["Start Date", *["Words"] * 10]), ["How old?"] * 3),
        ("2024-01-05 9:00,IP Address,192.0.2.1,100,75,True,R_1aB,55.8,EN,f,8841", RATINGS["ann"]),
        ("2024-01-05 9:30,IP Address,192.0.2.2,100,75,True,R_2cD,55.8,DE,m,1207", RATINGS["bob"]),
        ("2024-01-06 9:00,Imported,192.0.2.3,90,310,False,R_eFg,51.5,EN,f,5530", RATINGS["cy"]),
    ]
    assert labels(*wide(head, rows)) == {"t": MEANS}


def test_columns_of_faces_that_the_set_lacks_are_passed_over(labels):
    rows = zip(["f,2", "f,2", "m,2", "m,5"], [*RATINGS.values(), MEANS], strict=True)
    assert labels(*wide("rater_sex,X000", rows)) == {"t": MEANS}


def test_no_table_made_of_two_traits_yields_a_blended_label(labels):
    chance = random.Random(0)
    headings = [
        "trait",
        "Measure",
        "label",
        "scale",
        "Merkmal",
        "block",
        "name",
        "dv",
        "trial_type",
    ]
    read = 0
    for _ in range(300):
        heading, layout = chance.choice(headings), chance.choice([wide, last, long])
        count, between = chance.randint(1, 4), chance.random() < 0.5
        has_raters = chance.random() < 0.7
        # The scales lie far apart, so that a blend falls between them.
        parts = {
            trait: [
                (
                    f"r{rater + between * low},{trait}" if has_raters else trait,
                    [low + chance.randint(1, 7) for _ in FACES],
                )
                for rater in range(count)
            ]
            for trait, low in (("trust", 100), ("dominance", 200))
        }
        heading = f"rater,{heading}" if has_raters else heading
        rows = [row for part in parts.values() for row in part]
        chance.shuffle(rows)
        lines = layout(heading, rows)
        if chance.random() < 0.3:
            lines = []
            for trait, part in parts.items():
                lines += [
                    "",
                    trait,
                    *layout("rater", [(f"r{n}", v) for n, (_, v) in enumerate(part)]),
                ]
        right = [
            tuple(map(fmean, zip(*(values for _, values in part), strict=True)))
            for part in parts.values()
        ]
        with suppress(InvalidInputError):
            found = labels(*lines).values()
            assert sorted(each for each in found if isinstance(each[0], float)) == right, lines
            read += 1
    assert read > 30
