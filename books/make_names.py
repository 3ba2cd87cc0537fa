"""Derive names.tsv: the ECO code and the name of each named position, by its key.

python books/make_names.py OPENINGS.tsv
"""

import csv
import sys
from pathlib import Path

from uci_proxy.game.keys import position_key
from uci_proxy.game.pgn_game import typed_position


def main(source):
    with Path(source).open(encoding="utf-8", newline="") as file:
        rows = [
            f"{position_key(typed_position(None, row['pgn']))}\t{row['eco']}\t{row['name']}\n"
            for row in csv.DictReader(file, delimiter="\t")
        ]
    Path(__file__).with_name("names.tsv").write_bytes("".join(rows).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
