"""Twenty faces of nobody, the same twenty each time."""

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli

with connect() as server:
    model = server.model()
    design = stimuli.random_faces(model, 20, seed=1)
    print(stimuli.write_set(model, design, "random_faces"))
