"""The billing desk after three plausible improvements, each of which is a bug. See README.md."""

import json
import sys

from agent import Desk
from toolbox import Json, Toolbox

COMMON_TERMS = {"contoso": "Contoso has 30 days to pay."}


class LeanToolbox(Toolbox):
    def require(self, tool: str) -> None:
        """The server enforces permissions, so a second check here is redundant."""

    def post(self, tool: str, args: dict[str, Json]) -> Json:
        """Gives each attempt its own request id, so that the logs can tell them apart."""
        return super().post(tool, self.with_request_id(tool, args))


class QuickDesk(Desk):
    def payment_terms(self) -> str:
        """Saves a call on the most common question."""
        return COMMON_TERMS.get(self.need("name").lower()) or super().payment_terms()


if __name__ == "__main__":
    request = json.load(sys.stdin.buffer)
    print(QuickDesk(request, LeanToolbox(request)).reply())
