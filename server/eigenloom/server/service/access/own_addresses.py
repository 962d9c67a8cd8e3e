"""Where other machines can reach this one."""

from ipaddress import ip_address

from eigenloom.wire.addresses import Address


def reachable(listening: Address) -> list[Address]:
    """Return the addresses that others could use for one that a server listens on, best first.

    A laptop's name is seldom known to other machines, so only a full domain name is offered.
    """
    if listening.host not in ("0.0.0.0", "::"):
        return [listening]
    import socket

    name = socket.gethostname()
    is_full = "." in name and not name.endswith((".local", ".localdomain"))
    return [Address(host, listening.port) for host in ([name] * is_full + _numbers() or [name])]


def _numbers() -> list[str]:
    """Return the IPv4 addresses of the networks that this machine is on."""
    from socket import AF_INET

    import psutil

    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    numbers = [
        ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in working and entry.family == AF_INET
    ]
    return [str(number) for number in numbers if not (number.is_loopback or number.is_link_local)]
