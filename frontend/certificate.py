"""Find out whether a stream's certificate is at fault, as OpenCV does not say why a stream failed to open."""

import socket
import ssl
from contextlib import suppress
from urllib.parse import urlsplit

TLS_PORTS = {"https": 443, "rtsps": 322}


def certificate_fault(address: str, timeout_s: float) -> str | None:
    """Return why this computer does not trust the certificate at an address. Nothing but a handshake is sent."""
    with suppress(OSError, ValueError):  # the address has some other fault
        url = urlsplit(address)
        if url.scheme not in TLS_PORTS or not url.hostname:
            return None
        with socket.create_connection((url.hostname, url.port or TLS_PORTS[url.scheme]), timeout_s) as connection:
            try:
                ssl.create_default_context().wrap_socket(connection, server_hostname=url.hostname).close()
            except ssl.SSLCertVerificationError as error:
                return error.verify_message.rstrip(".")
    return None
