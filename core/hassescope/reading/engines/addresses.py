"""The URL of a server, taken apart so that its password can be kept out of sight."""

import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, unquote

from hassescope.base.errors import InputError
from hassescope.base.passwords import without_passwords

SCHEMES = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sc": "spark",
}
_URL = re.compile(r"\s*([A-Za-z]\w+)(?:\+\w+)?://(.*?)\s*", re.S)
# A password may hold any character, so it ends at the last @, unless that is in an option.
_LOGIN = re.compile(r"([^:/?]*)(?::(?!\d+[/?][^@]*=)(.*))?@(.*)", re.S)
_PLACE = re.compile(r"(\[[^\]]*\]|[^:/?;]*)(?::(\d+))?(?:/([^?;]*))?(?:[?;](.*))?", re.S)
_HARMLESS = ("host", "port", "user", "dbname", "unix_socket", "sslmode", "use_ssl")


def is_url(text: str) -> bool:
    return bool(_URL.fullmatch(text))


@dataclass(frozen=True, repr=False)
class Address:
    scheme: str
    user: str
    password: str
    host: str
    port: int | None
    database: str
    options: dict[str, str] = field(hash=False)

    @classmethod
    def of(cls, url: str, password: str = "") -> Self:
        parts = _URL.fullmatch(url)
        if not parts or parts[1].lower() not in SCHEMES:
            known = ", ".join(f"{each}://" for each in SCHEMES)
            raise InputError(f"An address must begin with one of {known}. Give a file by its path.")
        login = _LOGIN.fullmatch(parts[2])
        user, own, rest = login.groups("") if login else ("", "", parts[2])
        if not (place := _PLACE.fullmatch(rest)):
            raise InputError(f"An address has the form {parts[1]}://user@host:port/database.")
        host, port, database, more = place.groups("")
        pairs = (each.partition("=") for each in re.split("[&;]", more) if each)
        options = {name: unquote(value) for name, _, value in pairs}
        in_options = options.pop("password", "")
        return cls(
            parts[1].lower(),
            unquote(user),
            password or unquote(own) or in_options,
            unquote(host),
            int(port) if port else None,
            unquote(database),
            options,
        )

    def __repr__(self) -> str:
        """It leads to the same place, and holds no secret."""
        return self.written(
            {name: self.options[name] for name in _HARMLESS if name in self.options}
        )

    def written(self, options: dict[str, str]) -> str:
        user = f"{quote(self.user)}@" if self.user else ""
        host = quote(self.host, "[]:") + (f":{self.port}" if self.port else "")
        first, between = ";;" if self.scheme == "sc" else "?&"
        more = between.join(f"{name}={quote(value)}" for name, value in options.items())
        return f"{self.scheme}://{user}{host}/{quote(self.database)}{first * bool(more)}{more}"

    def hidden(self, message: str) -> str:
        """A driver may repeat what it was given."""
        others = (value for name, value in self.options.items() if name not in _HARMLESS)
        for secret in filter(None, (self.password, *(each for each in others if len(each) > 7))):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", message)
        return without_passwords(message)
