"""A connection to a server."""

import os
from dataclasses import dataclass

from eigenloom.client.channel import Channel
from eigenloom.client.live.stream import Stream
from eigenloom.client.model import Model
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.invitations import Invitation


@dataclass(frozen=True)
class Status:
    connected: bool
    round_trip_s: float | None  # known once a canvas is open
    bytes_sent: int  # in messages, since connecting
    bytes_received: int


class Server:
    """A connection, made by `connect`. Any number of threads may share it."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._stream = Stream(channel)

    @property
    def address(self) -> str:
        """HOST:PORT. It never holds a token, so it is safe to show and to save."""
        return str(self._channel.address)

    @property
    def status(self) -> Status:
        """The state of the connection now. Reading it sends nothing."""
        stream, channel = self._stream, self._channel
        return Status(
            stream.connected, stream.round_trip_s, channel.bytes_sent, channel.bytes_received
        )

    def models(self) -> list[str]:
        """Return the names of the models that are served."""
        return list(self._channel.call(self._channel.stub.ListModels, pb.ListModelsRequest()).names)

    def model(self, name: str | None = None) -> Model:
        """Return a model. The name may be left out where only one is served."""
        choice = pb.ModelChoice(name=name or "")
        description = self._channel.call(self._channel.stub.DescribeModel, choice)
        return Model(description, self._channel, self._stream)

    def close(self) -> None:
        self._stream.close()
        self._channel.close()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Server {self.address}>"


def connect(address: str | os.PathLike[str] | None = None, *, patience_s: float = 10.0) -> Server:
    """Connect by an invitation, its .txt file, or HOST:PORT.

    The default is `EIGENLOOM_SERVER`, or 127.0.0.1:50051. If the server goes away later, calls
    wait `patience_s` for it to return, and then raise `ServerUnavailableError`.
    """
    invitation = Invitation.parse(os.fspath(address or os.environ.get("EIGENLOOM_SERVER", "")))
    channel = Channel(invitation, patience_s)
    try:
        channel.greet(channel.stub.ListModels, pb.ListModelsRequest())
    except BaseException:
        channel.close()
        raise
    return Server(channel)
