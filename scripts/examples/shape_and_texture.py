"""Three faces' shapes crossed with their textures. It needs a model trained with --method shape."""

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli

with connect() as server:
    model = server.model()
    design = stimuli.mixes(model, shapes=[1, 2, 3], textures=[1, 2, 3])
    print(stimuli.write_set(model, design, "shape_and_texture"))
