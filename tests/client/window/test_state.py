from dataclasses import replace

from eigenloom.client.window.state.faces import average_face


def test_a_printed_caption_says_where_the_edited_slider_is(server):
    model = server.model("paper")
    face = average_face(model).with_subset(model, "1-2")
    weights = face.weights - 2 * model.subset(model.deviations, [2])
    edited = replace(face, weights=weights, edited=True)
    assert edited.printed_caption(model) == ("Average face, edited", "only 1-2 · 2 at −2 SD")
    assert face.printed_caption(model) == face.caption
