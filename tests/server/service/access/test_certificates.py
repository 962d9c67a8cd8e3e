import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes

from eigenloom.errors import InvalidInputError
from eigenloom.server.service.access.certificates import Certificate
from tests.certificates import issued


def test_the_fingerprint_is_the_first_certificates_however_the_file_was_saved(tmp_path):
    authority, own, key = (path.read_text() for path in issued(tmp_path))
    expected = x509.load_pem_x509_certificate(own.encode()).fingerprint(hashes.SHA256()).hex()
    path = tmp_path / "chain.pem"
    for text in own, own + authority, f"{key}subject=Zürich\n{own}", "\ufeff" + own + authority:
        for ending in "\n", "\r\n":
            path.write_text(text, "utf-8", newline=ending)
            assert Certificate(path, path).fingerprint() == expected


def test_a_file_with_no_certificate_or_a_damaged_one_is_refused(tmp_path):
    authority, own, key = (path.read_text() for path in issued(tmp_path))
    path, lines = tmp_path / "chain.pem", own.splitlines(keepends=True)
    damaged = "".join(lines[:3] + lines[4:])
    for text in "", key, own[:-40], damaged, damaged + authority, authority + damaged:
        path.write_text(text)
        with pytest.raises(InvalidInputError, match="not a PEM certificate"):
            Certificate(path, path).fingerprint()
