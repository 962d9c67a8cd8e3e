"""What the panel can show. Each module describes one view as widgets."""

from eigenloom.client.window.scene.views import (
    axes,
    eigenvalues,
    face_map,
    morph,
    photograph,
    weights,
)
from eigenloom.client.window.state.choices import View

VIEWS = {
    View.WEIGHTS: weights.widgets,
    View.AXES: axes.widgets,
    View.MORPH: morph.widgets,
    View.MAP: face_map.widgets,
    View.PHOTOGRAPH: photograph.widgets,
    View.EIGENVALUES: eigenvalues.widgets,
}
