import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from eigenloom.formats.json_text import with_arrays, with_weights


@given(
    st.sampled_from([np.float32, np.float64]).flatmap(
        lambda kind: arrays(kind, (2, 3), elements={"allow_nan": False, "allow_infinity": False})
    ),
    st.text(st.characters(min_codepoint=1)),
)
def test_arrays_are_ascii_that_the_standard_library_reads_back_exactly(weights, name):
    given = {"weights": weights, "strided": weights.T, "names": np.array([name])}
    text = with_arrays({"name": name}, "materials", given)
    assert text.isascii()
    facts = json.loads(text)
    assert facts["name"] == name
    for key, array in given.items():
        assert np.array_equal(np.array(facts["materials"][key], array.dtype), array)


@given(arrays(np.float32, (2, 3), elements={"allow_nan": False, "allow_infinity": False}))
def test_nine_digits_give_weights_back_exactly(weights):
    facts = json.loads(with_weights({"tone": "natural"}, weights))
    assert np.array_equal(np.array(facts["weights"], np.float32), weights)
