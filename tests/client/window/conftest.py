"""The window off screen, against a real server."""

import pytest

from tests.window_user import User


@pytest.fixture
def sit_at(tmp_path):
    """Open a window on a server. It saves into `tmp_path`."""
    users = []

    def sit_at(server, **options):
        users.append(User(server, folder=tmp_path, **options))
        return users[-1]

    yield sit_at
    for user in users:
        user.window.close()


@pytest.fixture
def user(server, sit_at):
    return sit_at(server, model="paper")
