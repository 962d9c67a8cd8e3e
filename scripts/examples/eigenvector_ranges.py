"""Two faces from their large eigenvectors alone, and from their small ones alone."""

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli

with connect() as server:
    model = server.model()
    design = stimuli.ranges(model, [1, 12], ["1-10", f"11-{model.rank}"])
    print(stimuli.write_set(model, design, "eigenvector_ranges"))
