"""The average face of each group of the model's first label, alike in luminance and contrast."""

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli

with connect() as server:
    model = server.model()
    design = stimuli.averages(model, next(iter(model.labels)))
    print(
        stimuli.write_set(model, design, "group_averages", stimuli.Finish(mask="oval"), match=True)
    )
