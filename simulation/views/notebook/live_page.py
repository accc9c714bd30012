"""The live view's page, on Solara."""

import threading
from pathlib import Path
from typing import Any

import solara
import solara.checks
from solara.server import settings, telemetry

from simulation.views.notebook.live_session import Controls, Session

_PAUSE = 0.1
"""Seconds between steps while playing."""


def page(controls: Controls) -> Any:
    _stop_calls_home()
    return _Page(controls)


def _stop_calls_home() -> None:
    """Solara reports its use from its server and from a notebook, and once from the browser."""
    settings.telemetry.mixpanel_enable = False
    telemetry.jupyter_start = lambda: None  # it would still ask a third party for this IP address
    # It skips the last where a file of these names exists, and has no setting for it.
    solara.checks.jupyter_checked_path = solara.checks.solara_checked_path = Path(__file__)


@solara.component
def _Page(controls: Controls) -> None:
    def begin() -> Session:
        session = Session(controls)
        session.reset(controls.first_values())
        return session

    session = solara.use_memo(begin, [])  # each visitor has a page, and so a run, of their own
    view, show = solara.use_state(session.view)
    values, set_values = solara.use_state(controls.first_values())
    is_playing, set_playing = solara.use_state(False)

    def play(stopped: threading.Event) -> None:
        while is_playing and session.view.can_step and not stopped.wait(_PAUSE):
            session.step()
            show(session.view)

    def step() -> None:
        session.step()
        show(session.view)

    def reset() -> None:
        set_playing(False)
        session.reset(values)
        show(session.view)

    def setter(name: str) -> Any:
        return lambda value: set_values(lambda before: before | {name: value})

    # Solara's usual way to stop a thread raises in it, which would break a step off halfway.
    solara.use_thread(play, [is_playing], intrusive_cancel=False)
    is_running = is_playing and view.can_step
    with solara.Column(style="padding: 1rem"):
        solara.Text(f"{controls.study.name}: changed settings apply at Reset")
        with solara.Row(style="flex-wrap: wrap; align-items: center"):
            solara.Button("Reset", on_click=reset)
            solara.Button(
                "❚❚" if is_running else "▶",
                on_click=lambda: set_playing(not is_playing),
                disabled=not view.can_step,
            )
            solara.Button("Step", on_click=step, disabled=is_running or not view.can_step)
            solara.Text(f"Step: {view.step}")
            for name, choices in controls.choices.items():
                solara.Select(name.title(), choices, values[name], setter(name))
        with solara.Row(style="flex-wrap: wrap"):
            for name, slider in controls.sliders.items():
                most = max(1.0, slider.value)
                with solara.Column(style="flex: 1 1 15rem"):
                    solara.SliderFloat(slider.label, values[name], 0, most, 0.05, setter(name))
        if view.problem:
            solara.Error(view.problem)
        solara.Text(view.caption)
        with solara.Row(style="flex-wrap: wrap; align-items: flex-start"):
            for picture in view.pictures:
                solara.Image(picture, format="png")
