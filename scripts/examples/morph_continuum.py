"""A masked, matched and animated morph between two faces, and the check that it can be remade."""

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli

with connect() as server:
    model = server.model()
    design = stimuli.continuum(model, 1, 12, steps=11)
    finish = stimuli.Finish(mask="oval", luminance=128, contrast=35, size=(300, 400))
    print(
        stimuli.write_set(model, design, "morph_continuum", finish, animation=stimuli.Animation())
    )
    print(stimuli.verify_set(model, "morph_continuum"))
