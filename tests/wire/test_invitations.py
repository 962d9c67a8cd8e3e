import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.errors import InvalidInputError
from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import Invitation

TOKEN = "elt_" + "5a" * 20
LINE = f"eigenloom://{TOKEN}@faces.example:443/{'c3' * 32}"


@pytest.mark.parametrize(
    "text",
    [LINE, f" {LINE}\r\n", f'"{LINE}"', f"<{LINE}>.", f"\ufeff{LINE}", f"{LINE[:72]}\n{LINE[72:]}"],
)
def test_an_invitation_survives_being_pasted(text):
    assert Invitation.parse(text) == Invitation(Address("faces.example", 443), "c3" * 32, TOKEN)
    assert Invitation.parse(text).line() == LINE


@given(st.integers(0, 11), st.integers(20, len(LINE) - 1))
def test_a_part_of_an_invitation_is_refused_and_not_repeated(start, stop):
    with pytest.raises(InvalidInputError, match="cut short") as refusal:
        Invitation.parse(LINE[start:stop])
    assert "5a5a" not in str(refusal.value)


@pytest.mark.parametrize("name", [f"{TOKEN}.txt", "~nobody-at-all/ada.txt", "ada.txt "])
def test_a_missing_file_is_refused_without_repeating_a_token(name):
    with pytest.raises(InvalidInputError, match="cannot be read") as refusal:
        Invitation.parse(name)
    assert "5a5a" not in str(refusal.value)


def test_a_token_goes_unencrypted_only_to_loopback():
    assert Invitation.parse(f"eigenloom://{TOKEN}@[::1]:9/plain").token == TOKEN
    with pytest.raises(InvalidInputError, match="unencrypted"):
        Invitation.parse(f"eigenloom://{TOKEN}@faces.example:9/plain")


def test_an_invitation_is_read_from_its_file_and_no_other_text_is(tmp_path):
    path = tmp_path / "welt_lab.TXT"
    with pytest.raises(InvalidInputError, match="cannot be read"):
        Invitation.parse(str(path))
    for encoding in ("ascii", "utf-8-sig", "utf-16"):
        path.write_text(f"{LINE}\r\n", encoding)
        assert Invitation.parse(str(path)).line() == LINE
    path.write_text("private-note", "utf-8")
    with pytest.raises(InvalidInputError, match="cut short or changed"):
        Invitation.parse(str(path))
