"""A certificate as an institution would have one."""

import datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def issued(folder):
    """Write an authority's certificate, and one that it has signed for localhost, with its key."""
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("authority", "localhost")}
    names = {n: x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, n)]) for n in keys}
    now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
    pem, signer = serialization.Encoding.PEM, keys["authority"]
    for serial, (name, key) in enumerate(keys.items(), 1):
        is_authority, public = key is signer, key.public_key()
        builder = x509.CertificateBuilder(
            names["authority"], names[name], public, serial, now - day, now + day
        )
        usage = [True, *[False] * 4, is_authority, *[False] * 3]
        for extension, critical in [
            (x509.BasicConstraints(is_authority, None), True),
            (x509.KeyUsage(*usage), True),
            (x509.SubjectAlternativeName([x509.DNSName(name)]), False),
            (x509.SubjectKeyIdentifier.from_public_key(public), False),
            (x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False),
        ]:
            builder = builder.add_extension(extension, critical)
        (folder / f"{name}.pem").write_bytes(
            builder.sign(signer, hashes.SHA256()).public_bytes(pem)
        )
    form = serialization.PrivateFormat.PKCS8
    secret = keys["localhost"].private_bytes(pem, form, serialization.NoEncryption())
    (folder / "key.pem").write_bytes(secret)
    return folder / "authority.pem", folder / "localhost.pem", folder / "key.pem"
