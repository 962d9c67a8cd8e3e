"""One page that tests the findings of both sources on a set of faces."""
