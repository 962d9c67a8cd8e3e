from dataclasses import replace

from eigenloom.client.window.state.faces import average_face


def test_a_caption_says_where_the_edited_slider_is(server):
    model = server.model("paper")
    face = average_face(model).with_subset(model, "1-2")
    weights = face.weights - 2 * model.subset(model.deviations, [2])
    edited = replace(face, weights=weights, edited=True)
    assert edited.caption_with_edits(model) == ("Average face, edited", "only 1-2 · 2 at −2 SD")
    assert face.caption_with_edits(model) == face.caption


def test_two_edits_of_one_face_are_told_apart_on_screen(user):
    for canvas, typed in enumerate(("2 sd", "-1.371 sd")):
        user.click("canvas", canvas)
        user.click("average")
        user.click("value", 1)
        user.type(f"{typed}\n")
    assert {"2 at +2 SD", "2 at −1.37 SD"} <= set(user.texts)
