"""The live view's page, on Solara."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from typing import Any

import solara
import solara.checks
from PIL import Image
from solara.server import kernel_context, settings, telemetry

from simulation.views.notebook.live_controls import Controls
from simulation.views.notebook.live_session import Session, View

_PAUSE = 0.1
"""Seconds between steps while playing."""
_WRAPPING = "flex-wrap: wrap; align-items: center"
_CONTROL = "flex: 1 1 9rem; width: 9rem; margin: .8rem 0 -1.2rem"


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
    view, show = solara.use_state(View())
    values, set_values = solara.use_state(controls.first_values())
    is_playing, set_playing = solara.use_state(False)
    # Each visitor has a page, and so runs, of their own. One thread keeps their wishes in order,
    # and leaves the page free to say what it is doing.
    session, worker = solara.use_memo(lambda: (Session(controls, show), ThreadPoolExecutor(1)), [])

    def begin() -> Callable[[], None]:
        worker.submit(session.reset, values)
        return lambda: worker.shutdown(wait=False, cancel_futures=True)

    def play(stopped: threading.Event) -> None:
        while is_playing and not stopped.wait(_PAUSE) and session.view.can_step:
            worker.submit(session.step).result()

    def reset() -> None:
        set_playing(False)
        worker.submit(session.reset, values)

    def setter(name: str) -> Any:
        return lambda value: set_values(lambda before: before | {name: value})

    solara.use_effect(begin, [])
    # Solara's usual way to stop a thread raises in it, which would break a step off halfway.
    solara.use_thread(play, [is_playing], intrusive_cancel=False)
    is_running = is_playing and view.can_step
    with solara.Column(gap="4px", style="padding: .5rem 1rem"):
        with solara.Row(style=_WRAPPING):
            solara.Button(
                "Step",
                lambda: worker.submit(session.step),
                disabled=is_running or not view.can_step,
            )
            solara.Button(
                "❚❚" if is_running else "▶",
                lambda: set_playing(not is_playing),
                disabled=not view.can_step,
            )
            solara.Button("Reset", reset)
            _Status(view, is_changed=view.caption not in ("", controls.caption(values)))
        with solara.Row(style=_WRAPPING):
            for name, choices in controls.choices.items():
                solara.Select(
                    name.title(), choices, values[name], setter(name), dense=True, style=_CONTROL
                )
            for name, slider in controls.sliders.items():
                with solara.Column(style="flex: 2 1 13rem"):
                    solara.SliderFloat(
                        slider.label, values[name], 0, max(1.0, slider.value), 0.05, setter(name)
                    )
        if view.problem:
            solara.Error(view.problem)
        _Arms(view, lambda person: worker.submit(session.pick, person))


@solara.component
def _Status(view: View, is_changed: bool) -> None:
    with solara.Column(gap="2px", style="flex: 1 1 24rem"):
        with solara.Row(gap=".4em", style="flex-wrap: wrap"):
            if view.step is not None:
                solara.Text(f"Step: {view.step}", "font-weight: bold")
                solara.Text(f"of {view.last_step}.")
            solara.Text(view.doing and f"{view.doing}…")
            solara.Text("Press Reset to apply the changed settings." * is_changed, "color: #b00020")
        solara.ProgressLinear(100 * (view.step or 0) / max(view.last_step, 1))
        solara.Text(view.caption, "font-size: .85rem")


@solara.component
def _Arms(view: View, pick: Callable[[str], Any]) -> None:
    # It scrolls by itself, so that the controls stay in sight, in a notebook's cell too.
    around = "10rem" if kernel_context.has_current_context() else "22rem"  # a page, or a notebook
    with solara.Column(gap="0", style=f"max-height: max(20rem, 100vh - {around}); overflow: auto"):
        with solara.Row(style="flex-wrap: wrap; align-items: flex-start"):
            _picture(view.networks, "1 1 36rem")
            with solara.Column(gap="6px", style="flex: 0 1 auto; padding-top: .6rem"):
                solara.HTML(unsafe_innerHTML=view.values)
                if view.people:
                    solara.Select(
                        "Person",
                        list(view.people),
                        view.person,
                        pick,
                        dense=True,
                        style="flex: none; margin: .8rem 0 -1.2rem",
                    )
                solara.HTML(unsafe_innerHTML=view.lists)
        _picture(view.measures, "none")


def _picture(png: bytes | None, flex: str) -> None:
    """It may shrink, but is never stretched beyond its own width."""
    if png:
        with solara.Column(style=f"flex: {flex}; max-width: {Image.open(BytesIO(png)).width}px"):
            solara.Image(png, format="png", width="100%")
