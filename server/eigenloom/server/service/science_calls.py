"""The calls of `faces.proto` about memory, recognition and axes."""

from eigenloom.server.service.calls import Calls


class ScienceCalls(Calls):
    pass
