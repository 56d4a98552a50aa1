"""`mclib tournament`: read the entries, play, and write the results."""

import argparse
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import joblib

from mclib._validate import optional, whole
from mclib.teach import jobs, roster
from mclib.teach.guest.process import require_private
from mclib.teach.tournament import aliases, bots, entries, marks, records, report, seating
from mclib.teach.tournament.marksheet import Marksheet, require_no_loss
from mclib.teach.tournament.rules import Rules, read_game
from mclib.teach.tournament.running import Tournament
from mclib.teach.tournament.standings import standings

_NO_MARKS = f"For marks, repeat with what the bots' levels are worth, as in {marks.EXAMPLE}"


@contextmanager
def _workers(count: int | None, scheduler: str | None) -> Iterator[tuple[int, Executor | None]]:
    """How many games run at once, and the Dask cluster that plays them, if there is one."""
    if scheduler is None:
        yield joblib.cpu_count() if count is None else whole("workers", count), None
        return
    if count:
        raise ValueError("A cluster plays a game on each of its threads, so leave out --workers.")
    try:
        client = optional("dask.distributed", "cluster").Client(scheduler, timeout=10)
    except OSError:
        raise ValueError(f"No Dask scheduler answers at {scheduler}. Check the address.") from None
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise ValueError(
                f"The cluster at {scheduler} has no worker yet. Start one, and repeat."
            )
        cluster = client.get_executor(pure=False)
        try:
            yield threads, cluster
        finally:
            cluster.shutdown(wait=False)  # which cancels the games that have not begun
            client.run(seating.clear)


def run(args: argparse.Namespace) -> Iterator[str]:
    """Hold the tournament. Yields what to tell the lecturer, as it becomes known."""
    source, out = args.agents, args.out
    limits = args.seconds, args.warm_up, args.memory
    choices = args.opening, args.forbid_search, args.seed, not args.unconfined
    rules = Rules(read_game(args.game), *limits, *choices)
    jobs.require_folder_for("tournament", out, source)
    listed = roster.read(args.roster) if args.roster else None
    sheet = None if args.marks is None else Marksheet(args.marks, listed, args.column, args.out_of)
    if not sheet and (args.column or args.out_of):
        raise ValueError(f"--column and --out-of are for marks. Add, for example, {marks.EXAMPLE}")
    ours = [out, *([args.roster] if listed else [])]
    require_private(source, *ours)
    handed = entries.read(source, [*ours, Path(args.game)], listed)
    require_no_loss(out, handed, sheet)
    ladder = bots.ladder([args.bots, *(sheet.worth if sheet else [])])
    field, folder = [*ladder, *handed.entries], (out / "games").resolve()
    refused = [f"{name} is not entered: {why}." for name, why in handed.refused.items()]
    yield from [*(listed.remarks if listed else []), *refused]
    for name, claim in handed.owners.items():
        if claim.student is None:
            yield f"{name} can get no mark: {claim.doubt}."
    with _workers(args.workers, args.scheduler) as (workers, cluster):
        sizes = {"games": args.games, "opponents": args.opponents, "workers": workers}
        tournament = Tournament(rules, field, folder=folder, cluster=cluster, **sizes)
        folder.mkdir(parents=True, exist_ok=True)
        saved = len(tournament.played)
        if stale := len(list(folder.glob("*.json"))) - saved:
            yield (
                "Saved games that do not count, since the rules or an agent changed, or a library "
                f"was missing: {stale:,}."
            )
            allowed, named = replace(rules, forbid_search=False), {p.name: p for p in field}
            if not saved and records.load(folder, allowed, named, args.games):
                raise ValueError(
                    f"The games in {out} were played with mclib's searchers allowed. Pass "
                    "--no-forbid-search to go on from them, or name a new folder."
                )
        if left := tournament.games_left():
            yield f"Agents: {len(handed.entries)}. Games to play: {left:,}, {workers} at a time."
        played = tournament.play()
    rows = standings(tournament, field, played)
    files, said = sheet.files(rows, handed, out) if sheet else ({}, [_NO_MARKS])
    files |= report.everything(tournament, rows, played, refused)
    said.append(f"Open {out / 'index.html'}")
    if args.aliases:
        shown = aliases.drawn(handed.entries, out / "aliases.json")
        players, games = aliases.disguised(field, played, shown)
        public = report.everything(tournament, standings(tournament, players, games), games, [])
        files |= {f"public/{name}": content for name, content in public.items()}
        files["aliases.csv"] = aliases.key(shown, handed)
        said[-1] = f"Share only {out / 'public'}. All else has names, and aliases.csv is your key."
        said.append(f"Open {out / 'public/index.html'}")
    yield from jobs.publish(out, files)
    forfeits = sum(bool(record.forfeit) for record in played)
    yield f"Games: {len(played):,}, of which {saved:,} were saved before. Forfeits: {forfeits:,}."
    yield from said
