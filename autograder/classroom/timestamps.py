"""Read the time of a submission from its timestamp.txt."""

import re
from datetime import UTC, datetime, tzinfo

from dateutil import parser, tz

_NAMED_ZONE = re.compile(r"\s+([A-Za-z_]+(?:/[\w+-]+)+)$")
# dateutil reads "UTC-5" as five hours ahead, after POSIX. People mean five behind.
_UTC_OFFSET = re.compile(r"(?:UTC|GMT)(?=[+-]\d)")


def parse_timestamp(text: str) -> datetime:
    """In UTC, with no zone attached, as the gradebook keeps it. Raises ValueError if unclear."""
    text = _UTC_OFFSET.sub("", text.strip())
    named = _NAMED_ZONE.search(text)
    text = _NAMED_ZONE.sub("", text)
    # Reading it under other assumptions shows whether it leaves anything to be assumed.
    year_first = bool(re.match(r"\d{4}", text))
    moment, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default, day_first in [
            (datetime(2000, 1, 1), False),
            (datetime(2004, 3, 3), not year_first),
        ]
    )
    if moment != other:
        raise ValueError("the date is incomplete, or its day and month could be either way round")
    if named:
        moment = moment.replace(tzinfo=_zone(named[1], None))
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _zone(name: str | None, offset: int | None) -> tzinfo:
    zone = tz.gettz(name) if name and offset is None else tz.tzoffset(name, offset or 0)
    if zone is None:
        raise ValueError(f"the time zone {name} is unknown or ambiguous")
    return zone
