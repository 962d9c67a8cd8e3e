"""The average face at -3, 0 and +3 SD on each of the first four eigenvectors."""

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli

with connect() as server:
    model = server.model()
    design = stimuli.along_eigenvectors(model, [1, 2, 3, 4], [-3, 0, 3])
    print(stimuli.write_set(model, design, "eigenvector_steps"))
