import numpy as np

from eigenloom.server.photos.sets.orl import builtin_faces


def test_the_built_in_faces_are_the_published_ones_but_for_a_few_line_end_pixels(orl_faces):
    faces = builtin_faces()
    names = [f"s{person}/{n}" for person in range(1, 41) for n in range(1, 11)]
    assert faces.names == tuple(name for name in names if name not in ("s8/10", "s9/8"))
    published = orl_faces[[names.index(name) for name in faces.names]]
    differing = faces.pixels != published
    assert differing.sum() < 1000
    assert np.isin(published[differing], (10, 13)).all()
    assert "Olivetti" in faces.credit
