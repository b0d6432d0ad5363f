"""The time, in UTC."""

import datetime


def now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def written(time: datetime.datetime) -> str:
    return f"{time.astimezone(datetime.UTC):%Y-%m-%d %H:%M:%S} UTC"
