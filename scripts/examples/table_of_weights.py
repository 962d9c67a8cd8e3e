"""Faces from weights of your own: here, a ring round the average in the first two eigenvectors."""

import numpy as np

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli

with connect() as server:
    model = server.model()
    degrees = np.arange(0, 360, 45)
    ring = np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=1)
    weights = np.tile(model.average, (len(ring), 1))
    weights[:, :2] += 2 * ring * model.deviations[:2]
    design = stimuli.table(model, weights, [f"{angle} degrees" for angle in degrees])
    print(stimuli.write_set(model, design, "table_of_weights"))
