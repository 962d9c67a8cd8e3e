import pytest

from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.labels.labelling import label_faces


def names_under(folder, pattern):
    return [path.relative_to(folder).with_suffix("").as_posix() for path in folder.glob(pattern)]


@pytest.mark.parametrize(
    ("folder", "pattern", "person", "grouping"),
    [
        ("orl", "s*/*.pgm", lambda name: name.split("/")[0], "40 persons with 10 faces each"),
        ("yale/Cropped", "subject*.pgm", lambda name: name[:9], "15 persons with 11 faces each"),
        ("london", "*/[0-9]*.jpg", lambda name: name[-6:-3], "102 persons with 2 faces each"),
        ("london/neutral_front", "[0-9]*.jpg", lambda name: name[:3], "102 persons with 1 face"),
    ],
)
def test_the_persons_of_the_real_sets_are_inferred_and_printed(
    data, folder, pattern, person, grouping
):
    names = names_under(data / folder, pattern)
    labelling = label_faces(names)
    assert labelling.persons == tuple(map(person, names))
    assert grouping in labelling.notes[0]


def grid(form, firsts, seconds):
    return [form.format(first, second) for first in firsts for second in seconds]


@pytest.mark.parametrize(
    "names",
    [
        [f"IMG_{number:04}" for number in range(30)],
        [f"{number:04}" for number in range(30)],
        [f"{number:04}_aligned" for number in range(30)],
        [f"{number:03}_{'anna' if number < 20 else 'ben'}" for number in range(30)],
        grid("{}/IMG_{}", ["male", "female"], range(20)),
        grid("{}/{:03}_03", ["male", "female"], range(20)),
        grid("{}_{}", ["male", "female"], range(20)),
        grid("{}/{}", range(18, 60), range(3)),
        grid("session{}/{}", range(5), range(4)),
        grid("s{}/{}", range(3), ["anna", "ben", "cleo"]),
        grid("s{}/{}", range(3), range(100)),
        grid("s{}/subject{}_happy", range(4), range(6)),
        grid("{}_{}", range(20240101, 20240120), [1, 2]),
        grid("{}_{}", range(2001, 2020), [1, 2]),
        grid("{}_{}", range(4), range(50)),
        grid("{}/s{}/1", ["male", "female"], range(9)),
        [f"{20 + number % 9}_{number % 2}_2017{number}" for number in range(40)],
    ],
    ids=lambda names: names[-1],
)
def test_names_that_leave_doubt_get_no_guess_but_a_pointer_to_the_option(names):
    labelling = label_faces(names)
    assert labelling.persons is None
    assert "--person" in labelling.notes[0]


def test_folders_of_sexes_do_not_hide_the_persons_in_the_names():
    names = [*grid("male/{:03}_{}", [1, 2, 3], "ab"), *grid("female/{:03}_{}", [4, 5], "ab")]
    assert label_faces(names).persons == tuple(name[-5:-2] for name in names)


@pytest.mark.parametrize(
    ("rule", "names", "persons"),
    [
        ("folder", ["anna/1", "anna/2", "x/ben/1"], ("anna", "anna", "x/ben")),
        ("prefix", ["a/anna_1", "b/Anna 2", "anna.sad", "ben-1"], ("anna", "anna", "anna", "ben")),
        ("prefix", ["CFD-1-sad", "CFD-1-glad", "CFD-2-sad"], ("CFD-1", "CFD-1", "CFD-2")),
        ("file", ["s1/1", "s1/2"], ("s1/1", "s1/2")),
    ],
)
def test_a_rule_that_is_given_is_followed(rule, names, persons):
    assert label_faces(names, person=rule).persons == persons


@pytest.mark.parametrize(
    ("rule", "message"), [("folder", "stray is not"), ("who", "folder, prefix, file or a column")]
)
def test_a_rule_that_cannot_be_followed_is_refused(rule, message):
    with pytest.raises(InvalidInputError, match=message):
        label_faces(["anna/1", "stray"], person=rule)
