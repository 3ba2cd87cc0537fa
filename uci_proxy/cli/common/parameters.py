"""The types of flags and arguments: books, numbers, names and files to write."""

import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from uci_proxy.book.storage.partial import remove_leftovers
from uci_proxy.cli.common.output import warn
from uci_proxy.cli.common.own_page import is_own_page, sign_when_written
from uci_proxy.errors import UserError
from uci_proxy.folders import STARTER, starter_book
from uci_proxy.formats.kinds import is_other_book
from uci_proxy.formats.targets import check_replaceable
from uci_proxy.proxy.book_files import learning_book, other_book
from uci_proxy.text import decode


class _File(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(os.fsdecode(super().convert(value, param, ctx)))
        remove_leftovers(path)
        return path


class _PlayedBook(_File):
    """Another program's book stands for the one that learns around it, once there is one."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = super().convert(value, param, ctx)
        if not (ctx and other_book(str(path)) and (learning := learning_book(str(path))).exists()):
            return path
        warn(f"What was learned with {path.name} is in {learning}, which is used here.")
        ctx.meta["book_file"] = str(path)
        return learning


class _ReadBook(_File):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_starter = str(value).lower() == STARTER and not Path(value).is_file()
        return starter_book() if is_starter else super().convert(value, param, ctx)


class _ShownBook(_ReadBook, _PlayedBook):
    pass


class _ChangedBook(_PlayedBook):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).lower() == STARTER and not Path(value).is_file():
            copy = "Make your own with 'uci-proxy book snapshot starter my.sqlite', and name that."
            self.fail(f"the starter book never changes. {copy}", param, ctx)
        if (path := super().convert(value, param, ctx)).is_file() and is_other_book(path):
            copy = "Make an SQLite book from it with 'uci-proxy book build', and name that."
            raise UserError(f"{path} is another program's book, which is only read. {copy}")
        return path


class _Finite(click.types.FloatParamType):
    """Click lets NaN and infinity pass."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if "," in str(value):
            self.fail(f"{value} has a comma. Write a number like 1.5 or 2000.", param, ctx)
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class Number(_Finite, click.FloatRange):
    pass


def text(value: str) -> str:
    """A name or a note, read as files are if a script passed it in another encoding."""
    return decode(value.encode("utf-8", "surrogateescape"))


COUNT, NUMBER = click.IntRange(1, 10**12), _Finite()
FILE = _File()
READ_BOOK, PLAYED_BOOK, SHOWN_BOOK = _ReadBook(), _ChangedBook(), _ShownBook()
TEXT = click.types.FuncParamType(text)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
force_flag = click.option(
    "--force",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=lambda ctx, _, value: ctx.meta.update(force=value),
    help="Replace an output file that exists.",
)


def check_output(path: Path, in_use: Iterable[Path] = ()) -> None:
    """For a command that has `force_flag`."""
    check_replaceable(path, click.get_current_context().meta.get("force", False), in_use)


def output_file(*endings: str) -> Callable[[str], Path]:
    """Checked at once, and not after hours of work. The ending keeps a book from being hit."""

    def file(text: str) -> Path:
        path, ctx = Path(text), click.get_current_context()
        if path.suffix.lower() not in endings or path.is_dir():
            raise ValueError(f"name a file that ends in {' or '.join(endings)}")
        if not path.parent.is_dir():
            raise ValueError(f"the folder {path.parent} does not exist")
        if not is_own_page(path, ctx):
            check_output(path)
        if ".html" in endings:
            sign_when_written(path, ctx)
        return path

    return file


html_flag = click.option(
    "--html", metavar="FILE", type=output_file(".html", ".htm"), help="Write a page to look at."
)


def html_flags(command: Any) -> Any:
    return html_flag(force_flag(command))
