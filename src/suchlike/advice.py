"""Advice that a program can recognise, whatever its wording."""

from typing import Self


class Advice(str):
    """One line for the user: a `fact`, then its `remedy` in the command line's terms.

    `code` names the kind of advice and never changes, so an interface can offer its own remedy.

    >>> advice = Advice("no-folders", "The library is empty.", "Run `suchlike index`.")
    >>> advice.code, advice
    ('no-folders', 'The library is empty. Run `suchlike index`.')
    """

    code: str
    fact: str
    remedy: str

    def __new__(cls, code: str, fact: str, remedy: str = "") -> Self:
        advice = super().__new__(cls, f"{fact} {remedy}" if remedy else fact)
        advice.code, advice.fact, advice.remedy = code, fact, remedy
        return advice

    def __getnewargs__(self) -> tuple[str, str, str]:  # type: ignore[override]
        return self.code, self.fact, self.remedy
