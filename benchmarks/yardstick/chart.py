"""The figures as a table, and as Elo against games learned."""

from bench import OPPONENTS
from matplotlib import rc_context
from matplotlib.figure import Figure

_LEARNERS = {
    "uci-proxy": ("#0072B2", "o"),
    "Thompson on results": ("#E69F00", "s"),
    "UCB1": ("#009E73", "^"),
}
_FIXED = {"fixed starter": "--", "no book": ":"}


def print_table(figures):
    print(f"{'Contender':26}{'Against':22}{'Learned':>8}{'Elo':>12}{'Games':>7}{'Lines':>7}")
    for (contender, opponent, learned), found in sorted(figures.items()):
        elo = f"{found['elo']:+.0f} +-{found['elo_error']:.0f}"
        cost = found.get("analysis_cost")
        remarks = [f"analysis took {cost:.2f} of the games' time"] if cost else []
        remarks += [f"faults: {found['faults']}"] if found.get("faults") else []
        sizes = f"{found['counted_games']:7}{found['lines']:7}"
        print(f"{contender:26}{opponent:22}{learned:8}{elo:>12}{sizes}", *remarks)


def draw(figures, games, out):
    chart = Figure(figsize=(9, 4), layout="constrained")
    panels = chart.subplots(1, len(OPPONENTS), sharey=True)
    for panel, opponent in zip(panels, OPPONENTS, strict=True):
        _draw_panel(panel, figures, opponent, games)
    panels[0].set_ylabel("Elo, with 95% intervals")
    chart.legend(*panels[-1].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    with rc_context({"svg.fonttype": "none"}):
        chart.savefig(out, metadata={"Creator": None, "Date": None, "Format": None, "Type": None})


def _draw_panel(panel, figures, opponent, games):
    panel.set(title=f"Against Stockfish with {opponent}", xlabel="Games learned")
    for contender, dashes in _FIXED.items():
        # With no book on either side, 0 is exact.
        is_mirror = contender == opponent
        mirror = {"elo": 0, "elo_error": 0} if is_mirror else None
        if found := figures.get((contender, opponent, 0), mirror):
            elo, error = found["elo"], found["elo_error"]
            panel.hlines(elo, 0, games, "0.3", dashes, label=contender)
            panel.fill_between([0, games], elo - error, elo + error, color="0.5", alpha=0.15, lw=0)
    for shift, (contender, (color, marker)) in enumerate(_LEARNERS.items()):
        points = [
            (key[2] - shift * games / 100, found["elo"], found["elo_error"])
            for key, found in sorted(figures.items())
            if key[:2] == (contender, opponent)
        ]
        if points:
            columns = zip(*points, strict=True)
            panel.errorbar(*columns, color=color, marker=marker, capsize=3, label=contender)
