"""Making sure of a server's certificate, before any token is sent to it."""

import socket
import ssl
from typing import Any

import grpc

from eigenloom.errors import AuthenticationError, ServerUnavailableError
from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import BY_NAME, OWN_NAME, fingerprint

_HANDSHAKE_SECONDS = 10.0
_OWN_NAME_IN_DER = bytes([0x82, len(OWN_NAME)]) + OWN_NAME.encode()  # 0x82 marks a DNS name


def no_server(address: Address) -> ServerUnavailableError:
    if address.is_loopback:
        advice = (
            "To use someone else's, give its invitation with --server, or in EIGENLOOM_SERVER. "
            "To start your own, run `eigenloom-server serve`."
        )
    else:
        advice = "Check that it is running, that you are on its network, and its firewall."
    return ServerUnavailableError(f"No Eigenloom server answers at {address}. {advice}")


def wrong_certificate(address: Address) -> AuthenticationError:
    return AuthenticationError(
        f"The certificate at {address} does not have the invitation's fingerprint, so the token "
        "was not sent. Ask the server's administrator for a new invitation."
    )


def speaks_tls(address: Address) -> bool:
    try:
        _handshake(address, _context(), seconds=2)
    except OSError:
        return False
    return True


def credentials(address: Address, trust: str) -> tuple[grpc.ChannelCredentials, str]:
    """Return credentials that accept only the server meant, and the name on its certificate.

    gRPC has no hook to check a certificate, and does not say why it refused one. So `ssl` looks
    first, and gRPC is then given nothing else to trust.
    """
    try:
        roots, name = _authorities(address) if trust == BY_NAME else _pinned(address, trust)
    except ssl.SSLCertVerificationError as error:
        raise AuthenticationError(
            f"The certificate at {address} is not trusted ({error.verify_message.rstrip('.')}), "
            "so the token was not sent. Tell the server's administrator."
        ) from None
    except (ssl.SSLEOFError, ConnectionResetError):
        raise no_server(address) from None
    except ssl.SSLError:
        raise AuthenticationError(
            f"The server at {address} does not use TLS, so the token was not sent. Check that the "
            "invitation is for this server."
        ) from None
    except socket.gaierror:
        raise ServerUnavailableError(
            f"This machine cannot look up the name {address.host}. Check that you are on its "
            "network, or ask the server's administrator for an invitation with its IP address."
        ) from None
    except OSError:
        raise no_server(address) from None
    pem = "".join(map(ssl.DER_cert_to_PEM_cert, roots)).encode()
    return grpc.ssl_channel_credentials(pem or None), name


def _authorities(address: Address) -> tuple[list[bytes], str]:
    context = ssl.create_default_context()
    _handshake(address, context)
    return context.get_ca_certs(binary_form=True), address.host


def _pinned(address: Address, expected: str) -> tuple[list[bytes], str]:
    certificate, _ = _handshake(address, _context())
    if fingerprint(certificate) != expected:
        raise wrong_certificate(address)
    if _OWN_NAME_IN_DER in certificate:
        return [certificate], OWN_NAME
    # It takes two more round trips: `ssl` reads out the names only of one that it has verified.
    _, facts = _handshake(address, _context(certificate))
    names = [
        name for kind, name in facts.get("subjectAltName", ()) if kind in ("DNS", "IP Address")
    ]
    names += [name for part in facts["subject"] for kind, name in part if kind == "commonName"]
    name = address.host if address.host in names or not names else names[0]
    return [certificate], name.replace("*", address.host.partition(".")[0])


def _context(only: bytes | None = None) -> ssl.SSLContext:
    """Return a context that accepts one certificate or, to look at one, any."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    if only:
        context.load_verify_locations(cadata=only)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    else:
        context.verify_mode = ssl.CERT_NONE
    return context


def _handshake(
    address: Address, context: ssl.SSLContext, seconds: float = _HANDSHAKE_SECONDS
) -> tuple[bytes, dict[str, Any]]:
    context.set_alpn_protocols(["h2"])
    context.set_ecdh_curve("prime256v1")  # every server has it, so none asks for a second hello
    with (
        socket.create_connection((address.host, address.port), seconds) as plain,
        context.wrap_socket(plain, server_hostname=address.host) as secure,
    ):
        return secure.getpeercert(binary_form=True) or b"", secure.getpeercert() or {}
