"""Runs a rule on a large input, and records how that went."""

from collections.abc import Callable
from inspect import Signature
from typing import Any

from towpath._engine import Declined
from towpath.compat.declines import Kind, Reason
from towpath.rules import tally
from towpath.rules.rule import Rule


def make_attempt(rule: Rule, signature: Signature, name: str) -> Callable[..., Any]:
    bind = None if rule.is_variadic else rule.binder(signature)

    def attempt(*args: Any, **kwargs: Any) -> Any:
        with tally.Attempt(name, args) as record:
            try:
                result = rule.run(**bind(args, kwargs)) if bind else rule.run(*args, **kwargs)
            except Declined as declined:
                reason = Reason.of(declined) if declined.args else None
            except (AttributeError, TypeError) as error:
                # How a change in pandas' internals shows. If the input is at fault, stock raises.
                reason = Reason(Kind.FAILURE, f"{tally.UNEXPECTED} {error!r}")
            else:
                if rule.counted:
                    record.ran_fast()
                return result
            if reason and (rule.counted or reason.kind is Kind.FAILURE):
                record.ran_stock(reason)
            return NotImplemented

    return attempt
