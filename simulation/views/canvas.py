"""The class of every figure."""

from io import BytesIO

import matplotlib.figure


class Figure(matplotlib.figure.Figure):
    """Shows itself in a notebook, which Matplotlib's own does only once pyplot is in use."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png", dpi=96)
        return picture.getvalue()
