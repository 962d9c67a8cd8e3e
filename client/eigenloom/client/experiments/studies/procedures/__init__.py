"""The four procedures: weights out, answers in, with no screen, socket, clock or file."""
