"""How much goes to and from the server."""

from eigenloom.client import Status

METER_PERIOD_S = 1.0


class Meter:
    """The connection at the last reading, with the bytes a second since the one before."""

    def __init__(self, status: Status, now_s: float) -> None:
        self.status = status
        self.sent_per_s = self.received_per_s = 0.0
        self._read_at_s = now_s

    def due(self, now_s: float) -> bool:
        return now_s - self._read_at_s >= METER_PERIOD_S

    def read(self, status: Status, now_s: float) -> None:
        elapsed_s = now_s - self._read_at_s
        self.sent_per_s = (status.bytes_sent - self.status.bytes_sent) / elapsed_s
        self.received_per_s = (status.bytes_received - self.status.bytes_received) / elapsed_s
        self.status, self._read_at_s = status, now_s
