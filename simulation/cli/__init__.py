"""The command line. Heavy imports wait until a command needs them."""

import io
import logging
import sys
from collections.abc import Sequence

from simulation.cli import audit, backtest, calibrate, listing, report, simulate
from simulation.cli.common import BAD_INPUT, DONE, INTERRUPTED, SOME_RUN_FAILED
from simulation.errors import InputError, log

_COMMANDS = {
    "audit": audit.main,
    "backtest": backtest.main,
    "calibrate": calibrate.main,
    "list": listing.main,
    "report": report.main,
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    command = _COMMANDS[words.pop(0)] if words and words[0] in _COMMANDS else simulate.main
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a user's names
        sys.stdout.reconfigure(errors="backslashreplace")
    handler, level = logging.StreamHandler(), log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        return command(words)
    except BrokenPipeError:  # such as into `head`
        return DONE
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else SOME_RUN_FAILED
    except MemoryError:
        print("error: out of memory. Use smaller data, or a larger computer", file=sys.stderr)
        return SOME_RUN_FAILED
    except KeyboardInterrupt:
        print("\nInterrupted. The command resumes, without --overwrite.", file=sys.stderr)
        return INTERRUPTED
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
