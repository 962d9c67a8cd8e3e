from concurrent.futures import ThreadPoolExecutor

import pytest

from eigenloom.errors import AuthenticationError, InvalidInputError, NotFoundError
from eigenloom.server.service.access.inviting import first_invitation, revoke
from eigenloom.server.service.access.protection import Protection
from eigenloom.server.service.access.served_tokens import Tokens
from eigenloom.server.service.access.tokens import Grant, TokenFile, key_of
from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import Invitation
from tests.servers import invite


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tokens.json"


def add(path, name):
    return key_of(invite(path, name, "127.0.0.1:1", "plain").token)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "faces.example"])
def test_any_address_but_loopback_has_tls_and_tokens(host):
    assert Protection().uses_tls(Address(host))
    assert Protection().token_file(Address(host))
    assert Protection().token_file(Address("localhost")) is None


@pytest.mark.parametrize("content", [None, "", "[]", '{"version": 2}'])
def test_a_token_file_that_is_lost_or_damaged_lets_nobody_in_until_it_is_mended(path, content):
    key, tokens, good = add(path, "ann"), Tokens(path), path.read_bytes()
    path.unlink() if content is None else path.write_text(content)
    assert tokens.refresh()
    with pytest.raises(AuthenticationError, match="cannot read its token file"):
        tokens.grant(key)
    path.write_bytes(good)
    tokens.refresh()
    assert tokens.grant(key).name == "ann"


@pytest.mark.parametrize(
    ("good", "bad"), [("1000", "NaN"), ("false", '"no"'), ("null", '"orl"'), ("null", "[1]")]
)
def test_an_edit_that_could_be_misread_is_refused(path, good, bad):
    add(path, "ann")
    path.write_text(path.read_text().replace(f": {good}", f": {bad}"))
    with pytest.raises(InvalidInputError, match="damaged"):
        TokenFile.read(path)


def test_edits_at_the_same_moment_lose_nothing(path):
    with ThreadPoolExecutor(4) as pool:
        keys = set(pool.map(add, [path] * 8, "abcdefgh"))
    assert set(TokenFile.read(path).grants) == keys


def test_a_name_is_free_again_once_it_is_revoked(path):
    old = add(path, "ann")
    with pytest.raises(InvalidInputError, match="already"):
        add(path, "Ann")
    revoke(path, "ann")
    with pytest.raises(NotFoundError):
        revoke(path, "ann")
    new = add(path, "ann")
    assert [Tokens(path).grant(new).name, TokenFile.read(path).grants[old].revoked] == ["ann", True]


@pytest.mark.parametrize("name", ["", "../ann", "a b", "ann\n", "a" * 65, "Con", "aux.b"])
def test_a_name_cannot_be_a_path_a_device_or_a_line_of_the_log(name):
    with pytest.raises(InvalidInputError):
        Grant(name)


def test_the_first_token_follows_a_new_address_and_stays_revoked(path):
    def start(port):
        return first_invitation(path, Address("faces.example", port), "0" * 64)

    kept = path.parent / "tokens-invitations" / "first.txt"
    start(1)
    token = Invitation.parse(kept.read_text()).token
    start(2)
    assert Invitation.parse(kept.read_text()) == Invitation(
        Address("faces.example", 2), "0" * 64, token
    )
    revoke(path, "first")
    assert "token add" in start(2)
    assert [grant.revoked for grant in TokenFile.read(path).grants.values()] == [True]
