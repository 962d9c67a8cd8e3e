import pytest

from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.alignment.eye_table import read_eyes

NAMES = ("001_03", "002_03")


def eyes_in(text, tmp_path):
    (tmp_path / "eyes.csv").write_text(text, "utf-8")
    return {
        name: eyes.tolist() for name, eyes in read_eyes(tmp_path / "eyes.csv", NAMES)[0].items()
    }


@pytest.mark.parametrize(
    "text",
    [
        "name,left_x,left_y,right_x,right_y\n002_03.jpg,10.5,20,30,21\n001_03,NA,NA,NA,NA",
        "File;Left eye X;Left eye Y;Right eye X;Right eye Y\r\n002_03.JPG;10,5;20;30;21",
        "x1,x2,y1,y2,image\n30,10.5,21,20,2",
        ',face,lx,ly,rx,ry\n1,"002_03",30,21,10.5,20',
    ],
)
def test_the_eye_further_left_comes_first_however_the_table_is_laid_out(text, tmp_path):
    assert eyes_in(text, tmp_path) == {"002_03": [[10.5, 20], [30, 21]]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,left_x,left_y,right_x\n1,1,2,3", "one column right_y"),
        ("name,x1,y1,x2,y2\n1,1,2,3,4\n001,1,2,3,5", "line 3, gives 001_03 other eyes"),
        ("name,x1,y1,x2,y2\n1,1,2,three,4", "'three' is not a number"),
        ("x1,y1,x2,y2\n1,2,3,4", "needs a column of file names"),
    ],
)
def test_a_table_that_leaves_doubt_is_refused(text, cause, tmp_path):
    with pytest.raises(InvalidInputError, match=cause):
        eyes_in(text, tmp_path)
