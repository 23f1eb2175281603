"""Keep the credentials in an address out of messages, journals and pages."""

import re


def public_name(address: object) -> str:
    """Return a URL's scheme, host and port alone: keys hide in its user, path and query. Any other name is kept."""
    scheme, is_url, rest = str(address).partition("://")
    if not is_url:
        return str(address).rpartition("@")[2] if re.match(r"[^/\\]*:.*@", str(address)) else str(address)
    authority, *after = re.split(r"[/?#]", rest, maxsplit=1)
    if "@" in "".join(after):  # either a password holds a /, or a key holds an @
        return f"{scheme}://…"
    return f"{scheme}://{authority.rpartition('@')[2]}"
