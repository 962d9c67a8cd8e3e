"""Two faces at -2, 0 and +2 SD on the axis of the model's first label."""

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli

with connect() as server:
    model = server.model()
    axis = model.axis(model.axis_labels[0])
    print(axis)
    design = stimuli.along_axis(model, axis, [-2, 0, 2], faces=[1, 12])
    print(stimuli.write_set(model, design, "trait_axis"))
