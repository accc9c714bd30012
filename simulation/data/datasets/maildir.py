"""CMU's Enron corpus, from a local copy."""

import re
from collections.abc import Iterator
from datetime import UTC
from email.message import Message
from email.parser import HeaderParser
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TYPE_CHECKING

from simulation.data.datasets.dataset import Dataset, Tables
from simulation.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_ADDRESS = re.compile(r"[\w.'+-]+@enron\.com(?![\w-]|\.\w)")


def _enron_maildir(files: dict[str, Path]) -> Tables:
    """Mail among the addresses at enron.com that both sent some and got some."""
    import pandas as pd

    columns = ["time", "source", "name", "target", "subject"]
    mails = pd.DataFrame(list(_mails(files)), columns=columns, dtype=object)
    # A mail that is filed in several folders has another Message-ID in each.
    mails = mails.drop_duplicates(["time", "source", "target", "subject"])
    edges = mails.drop(columns="name").explode("target", ignore_index=True).dropna(subset="target")
    staff = set(mails["source"]) & set(edges["target"][edges["target"] != edges["source"]])
    if not staff:
        raise InputError("holds no mail from one employee to another", "folder")
    names = mails[mails["source"].isin(staff)].groupby("source")["name"].agg(_usual)
    people = pd.DataFrame(
        {"id": names.index, "name": list(map(_name, names, names.index, strict=True))}
    )
    return {"people": people, "edges": edges}


def _mails(files: dict[str, Path]) -> Iterator[tuple[str, str, str, tuple[str, ...], str]]:
    parser = HeaderParser()
    for path in files.values():
        head = re.split(rb"\r?\n\r?\n", path.read_bytes(), maxsplit=1)[0]
        mail = parser.parsestr(head.decode("latin-1"))
        if senders := _employees(mail, "From"):
            subject = " ".join(mail.get("Subject", "").split())
            recipients = _employees(mail, "To", "Cc", "Bcc")
            yield _time(mail), senders[0], mail.get("X-From", ""), recipients, subject


def _employees(mail: Message, *headers: str) -> tuple[str, ...]:
    text = " ".join(mail.get(header, "") for header in headers).lower()
    return tuple(sorted({address.strip("'") for address in _ADDRESS.findall(text)}))


def _time(mail: Message) -> str:
    """In UTC, or empty."""
    try:
        time = parsedate_to_datetime(mail.get("Date", ""))
    except ValueError:
        return ""
    return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%d %H:%M:%S}"


def _usual(names: pd.Series) -> str:
    """Assistants send under their manager's address, so the commonest name counts."""
    return names.mode().iloc[0]


def _name(shown: str, address: str) -> str:
    """From `Allen, Phillip K. </O=ENRON/...>` or the like, or else from `phillip.allen@`."""
    shown, own = re.sub(r"<.*", "", shown, flags=re.S).strip(" \t\"'"), address.partition("@")[0]
    if shown and "@" not in shown:
        return " ".join(shown.split())
    return own.replace(".", " ") if "." in own else ""


ENRON_MAILDIR = Dataset(
    name="enron_maildir",
    description="Enron's employees, from your copy of www.cs.cmu.edu/~enron; gender from names",
    url="",
    parse=_enron_maildir,
    local_pattern=r"^[0-9]+[._]?$",  # Windows drops the dot of `1.`, or makes it `1_`
    defaults={
        **{"minority": "female", "gender_from": "name", "feature_columns": {"subject": "text"}},
        **{"every": "month", "since": "1999-12", "until": "2002-03", "horizon": 5},
        **{"first": "2000-04", "last": "2001-10"},
    },
)
