"""The journal's format. A new journal is made by the same migrations that bring an old one up to date."""

from importlib.resources import files

APPLICATION_ID = int.from_bytes(b"nmbr")
VERSION = 4


def migration(version: int, simulated: bool) -> str:
    """Return one transaction that takes a journal from a version (0 for an empty file) to the present one."""
    folder = files("numbra.device.journal") / "migrations"
    steps = [(folder / f"{step}.sql").read_text("utf-8") for step in range(version + 1, VERSION + 1)]
    if not version:
        steps.append(f"INSERT INTO station (simulated) VALUES ({simulated:d});")
    stamps = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
    return "\n".join(["BEGIN IMMEDIATE;", *steps, stamps, "COMMIT;"])
