"""Three faces' anti-faces, identity strengths and caricatures, about the average face."""

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli

with connect() as server:
    model = server.model()
    design = stimuli.caricatures(model, [1, 12, 23], [-1, 0.25, 0.5, 1, 1.5], norm="average")
    print(stimuli.write_set(model, design, "anti_faces"))
