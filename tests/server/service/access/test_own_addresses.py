import socket
from types import SimpleNamespace

import psutil
import pytest

from eigenloom.server.service.access.own_addresses import reachable
from eigenloom.server.service.access.protection import Protection
from eigenloom.wire.addresses import Address

NETWORKS = {
    "lo": ("127.0.0.1", True),
    "cable": ("192.0.2.9", False),
    "unconfigured": ("169.254.3.4", True),
    "wireless": ("198.51.100.7", True),
}


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    numbers = {
        name: [SimpleNamespace(family=socket.AF_INET, address=number)]
        for name, (number, _) in NETWORKS.items()
    }
    states = {name: SimpleNamespace(isup=up) for name, (_, up) in NETWORKS.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: numbers)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    monkeypatch.setenv("EIGENLOOM_STATE", str(tmp_path))


@pytest.mark.parametrize("name", ["DESKTOP-7F3K", "Anns-MacBook.local", "localhost.localdomain"])
def test_a_laptop_is_reached_by_its_number_on_the_network_that_works(monkeypatch, name):
    monkeypatch.setattr(socket, "gethostname", lambda: name)
    assert reachable(Address("0.0.0.0", 7)) == [Address("198.51.100.7", 7)]


def test_a_full_domain_name_is_preferred_and_the_other_ways_in_are_named(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "faces.example")
    told = Protection().welcome(Address("0.0.0.0", 7))
    assert "to faces.example:7" in told
    assert "also 198.51.100.7" in told
