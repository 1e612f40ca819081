"""The steps of one cell: make `x`, import it as `y`, and check its values, sharing and life."""

import re
from typing import NoReturn

from towpath.conformance.driver import Spelling
from towpath.conformance.host import Lost, Reply
from towpath.conformance.library import METHODS, Library
from towpath.conformance.results import IDLE, Cell, Result
from towpath.conformance.transcript import Transcript
from towpath.conformance.wording import Unspeakable, Wording

_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
_DETAIL_LIMIT = 300


class _Settled(Exception):
    def __init__(self, outcome: str, detail: str, rule: str = "") -> None:
        self.outcome, self.detail, self.rule = outcome, detail, rule


class Trial:
    def __init__(
        self, cell: Cell, producer: Library, consumer: Library, script: Transcript
    ) -> None:
        self._cell, self._case, self._protocol = cell, cell.case, cell.pair.protocol
        self._producer, self._consumer, self._script = producer, consumer, script
        self._words = Wording(cell, producer, consumer)
        self._has_ledger = producer.is_reference or cell.case.relay
        self._read = self._words.read(consumer, "y")
        # The library whose code alone is running, if that is certain.
        self._suspect = ""

    def run(self, then_exit: bool = False) -> Result:
        """The culprit of a violation is left empty where it may be either library."""
        try:
            try:
                outcome = self._exchange()
            except _Settled as settled:
                if settled.rule:
                    raise
                outcome = settled
            except Unspeakable as lack:
                return Result(self._cell, "skipped", str(lack))
            if outcome.outcome in IDLE:
                self._script.aside("x = y = other = None", "exec")
            if then_exit or self._case.exits:
                self._script.exit(linger=then_exit)
        except _Settled as settled:
            outcome = settled
        except Lost as lost:
            rule = "hang" if lost.outcome == "hung" else "crash"
            outcome = _Settled(lost.outcome, str(lost), rule)
        return self._result(outcome)

    def _result(self, settled: _Settled) -> Result:
        detail = _ADDRESS.sub("0x...", " ".join(settled.detail.split()))
        if len(detail) > _DETAIL_LIMIT:
            detail = detail[: _DETAIL_LIMIT - 3] + "..."
        if not settled.rule:
            return Result(self._cell, settled.outcome, detail)
        rule = f"{self._protocol.partition('-')[0]}/{settled.rule}"
        program = self._script.program()
        return Result(self._cell, settled.outcome, detail, rule, self._suspect, program)

    def _exchange(self) -> _Settled:
        take, making = self._words.take(), self._making()
        self._prepare(self._script.begin())
        self._suspect = self._producer.name
        self._make(making)
        self._suspect = ""
        self._import(take)
        shared = self._check_sharing()
        if self._case.step:
            fields = {"take": take, "export": self._words.export(), "protocol": self._protocol}
            self._verify(self._case.step.format_map(fields))
        if not self._case.exits:
            self._check_life()
        return _Settled("shared" if shared else "copied", "")

    # ---- Making the data

    def _making(self) -> list[tuple[str, object]]:
        """The lines that make `x`, each with the values that it has to have then."""
        words, sample = self._words, self._words.sample
        if self._producer.is_reference:
            return [(f"x = {words.from_reference(self._case.quirk)}; ledger = x.ledger", None)]
        if self._case.relay:
            return [
                (f"source = {words.from_reference()}; ledger = source.ledger", None),
                (f"x = {words.imported('source')}; del source", sample.expected),
            ]
        make, layout = words.make(sample.base), words.layout()
        if "reference." in (layout or make):
            return [(f"x = {layout or make}", sample.expected)]
        lines = [(f"x = {make}", sample.base)]
        return [*lines, (f"x = {layout}", sample.expected)] if layout else lines

    def _make(self, making: list[tuple[str, object]]) -> None:
        spelling = self._producer.spelling(self._protocol)
        if self._case.relay and spelling.borrows:
            raise _Settled("skipped", f"{self._producer.name} does not keep what it imports")
        # Where reading falls back on the export, it cannot vouch for the export.
        has_own_read = spelling.read != Spelling.read
        read = spelling.read.format(x="x") if has_own_read else "x.tolist()"
        for line, values in making:
            self._prepare(self._script.run(line))
            if values is None or "reference." in read or self._case.unread:
                continue
            held = self._script.aside(f"check.equal({read}, {values!r})")
            if has_own_read:  # A library that computes lazily raises only now.
                self._prepare(held)
            if held.value is False:
                raise _Settled("skipped", f"{self._producer.name} does not hold these values")
        offers = f"shims.offers({spelling.export.format(x='x')}, {METHODS.get(self._protocol)!r})"
        if self._case.relay and self._script.aside(offers).value is False:
            raise _Settled("skipped", f"what {self._producer.name} imports has no such export")

    def _prepare(self, reply: Reply) -> None:
        if reply.error:
            raise _Settled("skipped", f"the data cannot be made: {reply.error}")

    # ---- Handing it over

    def _import(self, take: str) -> None:
        case, words = self._case, self._words
        if case.refuse:
            # An import may be lazy, so a stream's failure can come as late as the reading.
            block = f"y = {take}; {self._read}" if "stream" in self._protocol else f"y = {take}"
            errors = "" if case.errors == "Exception" else f", {case.errors}"
            self._verify(f"with check.refusal({case.refuse!r}{errors}) as refused:\n    {block}")
            self._refused(self._script.aside("refused.reason").value)
        if case.accept and self._accepts_ordinary():
            # A producer may always say that it cannot export.
            allowed = ", BufferError" if self._consumer.is_reference else ""
            self._attempt(f"with check.acceptance({case.accept!r}{allowed}):\n    y = {take}")
        else:
            self._attempt(f"y = {take}")
        if case.quirk == "foreign device":  # There is nothing to read on a device that is made up.
            self._verify(case.step)
            self._check_returned()
            raise _Settled("shared", "")
        self._attempt(f"check.values({self._read}, {words.sample.expected!r})")
        if case.onto_device:
            self._verify(f"check.placed(y, {words.device(self._consumer)})")
        if self._consumer.is_reference and not self._protocol.startswith("arrow"):
            self._verify(f"check.described(y, {case.dtype!r}, {words.sample.shape})")

    def _accepts_ordinary(self) -> bool:
        """Whether the consumer has shown that it can take data like the case's."""
        if self._consumer.is_reference:
            return True
        if self._case.quirk:
            ordinary = self._words.take(self._words.from_reference())
            return not self._script.aside(f"{ordinary} is None").error
        own = Wording(self._cell, self._consumer, self._consumer)
        make = own.export(own.make(own.sample.base))
        is_on_cpu = f"reference.from_dlpack({make}).spot.device[0] == 1"
        return bool(self._script.aside(is_on_cpu).value)

    def _attempt(self, source: str) -> None:
        reply = self._script.run(source)
        if reply.error and not reply.rule and not reply.unreadable:
            self._script.tolerate_last()
            self._refused(reply.error)
        self._judge(reply)

    def _refused(self, reason: str) -> NoReturn:
        self._check_returned()
        raise _Settled("refused", reason)

    def _verify(self, source: str) -> None:
        self._judge(self._script.run(source))

    def _judge(self, reply: Reply) -> None:
        if reply.rule:
            raise _Settled("leaked" if reply.rule == "leak" else "wrong", reply.error, reply.rule)
        if reply.error:
            raise _Settled("skipped", f"the result cannot be checked: {reply.error}")

    # ---- Sharing and life

    def _check_sharing(self) -> bool:
        if self._words.sample.expected == []:
            return True
        x = "x" if self._producer.is_reference else self._words.export()
        self._verify(f"shared = check.shares({self._protocol!r}, {x}, y, lambda: {self._read})")
        if self._case.copy is not None:
            self._verify(f"check.copy(shared, {self._case.copy})")
        if self._consumer.is_reference and self._protocol == "dlpack":
            self._judge(self._script.aside("check.copied_flag(y, shared)"))
        if self._consumer.is_reference and self._case.layout == "read-only":
            self._verify("check.read_only(x, y, shared)")
        return bool(self._script.aside("shared").value)

    def _check_life(self) -> None:
        words = self._words
        if not self._consumer.spelling(self._protocol).borrows:
            self._verify("x = None")
            # Another array of the same size takes the place of one that was freed too soon.
            if not self._has_ledger and "reference." not in (
                other := words.make(words.sample.other)
            ):
                self._script.run(f"other = {other}")
            self._verify(f"check.survives(lambda: {self._read}, {words.sample.expected!r})")
        if self._consumer.is_reference:
            self._verify(self._case.ending or "y.release()")
        self._check_returned()

    def _check_returned(self) -> None:
        self._verify("y = x = other = None")
        if self._has_ledger:
            self._verify("check.returned(ledger)")
