"""Makes the new token or password that a page asks for, so that sending its form twice does no harm."""

import hmac
from dataclasses import dataclass

from ex8.errors import Ex8Error
from ex8_staff.textfiles import hashed


@dataclass(frozen=True)
class Renewal:
    """A form's request for a new secret. The same request always gives the same one, which is stored only as a hash.

    So after Reload or a double click, we can see that the secret is in force already, and show it again.
    """

    replaces: str  # the fingerprint of the secret that was in force when the page asked
    sign_in: str  # the secret of the sign-in that asks, which goes on afterwards
    seed: str  # the course's

    def secret_for(self, holder: str) -> str:
        """32 hexadecimal digits."""
        key = self.seed + self.sign_in
        message = repr((holder, self.replaces))
        return hmac.new(key.encode(), message.encode(), "sha256").hexdigest()[:32]

    def require_current(self, current_fingerprint: str) -> None:
        """An old page must not stop a secret that it knew nothing of."""
        if self.replaces != current_fingerprint:
            raise Ex8Error("That page is out of date, so nothing was changed. Go back, and start again.")


def fingerprint(stored_hash: str) -> str:
    """Tells one secret from the next, and gives nothing away."""
    return hashed(f"fingerprint {stored_hash}")[:16]
