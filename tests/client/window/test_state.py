from dataclasses import replace

from eigenloom.client.window.state.faces import average_face, numbered_face


def test_a_caption_says_where_the_edited_slider_is(server):
    model = server.model("paper")
    face = average_face(model).with_subset(model, "1-2")
    weights = face.weights - 2 * model.subset(model.deviations, [2])
    edited = replace(face, weights=weights, edited=True)
    assert edited.caption_with_edits(model) == ("Average face, edited", "only 1-2 · 2 at −2 SD")
    assert face.caption_with_edits(model) == face.caption


def test_a_caption_counts_a_slider_at_zero_and_still_names_the_face(server):
    model = server.model("orl")
    face = numbered_face(model, 3, model.profile(3)).with_subset(model, "1-20")
    weights = face.weights.copy()
    weights[[0, 3]] = 0, model.average[3] + 2 * model.deviations[3]
    _, note = replace(face, weights=weights, edited=True).caption_with_edits(model)
    assert note.startswith("only 1-20 · 1 at ")
    assert note.endswith(f" SD, 4 at +2 SD · {face.note}")


def test_two_edits_of_one_face_are_told_apart_on_screen(user):
    for canvas, typed in enumerate(("2 sd", "-1.371 sd")):
        user.click("canvas", canvas)
        user.click("average")
        user.click("value", 1)
        user.type(f"{typed}\n")
    assert {"2 at +2 SD", "2 at −1.37 SD"} <= set(user.texts)
