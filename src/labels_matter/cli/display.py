"""What `run` shows: one live display on a terminal, and elsewhere a line for each step."""

import sys
import time
from datetime import timedelta

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from labels_matter.cli.forecast import Forecast, in_words
from labels_matter.cli.jobs import Job, by_stage

_FIGURES = {"train_loss": "loss", "validation_loss": "val. loss", "validation_accuracy": "accuracy"}


class Display:
    def __init__(self, began: float) -> None:
        # Users' names and paths are text, and a path stays on one line so that it can be copied.
        self._out, self._err = (
            Console(file=stream, markup=False, emoji=False, highlight=False)
            for stream in (sys.stdout, sys.stderr)
        )
        if self._out.is_interactive and self._err.is_terminal:
            self._err = self._out  # which prints above the display
        self._began, self._stages = began, dict[str, list[Job]]()
        self._live: Live | None = None
        self._closed = False

    def follow(self, forecast: Forecast) -> None:
        self._forecast, self._stages = forecast, by_stage(forecast.jobs)
        if not self._out.is_interactive:
            self._say(self._heading())
        elif not self._live:
            self._live = Live(
                console=self._out,
                get_renderable=self.picture,
                refresh_per_second=2,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start(refresh=True)

    def finished(self, job: Job) -> None:
        """A line for a training. Any other rule's jobs make one step, which ends with the last."""
        if self._live or not job.log:
            return
        alike = [one for one in self._stages[job.stage] if one.rule == job.rule]
        if job.epochs:
            last = job.epochs[-1]
            figures = (f"{title} {last[key]:.3f}" for key, title in _FIGURES.items() if key in last)
            step = f"{job.rule} {job.subject}: epoch {last['epoch']:.0f}, {', '.join(figures)}"
        elif all(one.done for one in alike) and not any(one.epochs for one in alike):
            count = sum(one.took is not None for one in alike)
            step = f"{job.rule} ({count} jobs)" if count > 1 else job.rule
        else:
            return
        for one in self._forecast.jobs:
            if one.running:
                one.read_log()
        left = f" [{left}]" if job.epochs and (left := self._time_left()) else ""
        self._say(f"{_clock(time.monotonic() - self._began)} {step}{left}")

    def failed(self, job: Job, cause: str) -> None:
        self.error(f"\nError in {job.rule}: {cause}")
        about = {"Job": job.subject, "Log": job.log}
        self.remark("\n".join(f"  {key}: {value}" for key, value in about.items() if value) + "\n")

    def remark(self, message: str) -> None:
        if message:
            self._err.print(message, soft_wrap=True)

    def error(self, message: str) -> None:
        self._err.print(message, soft_wrap=True, style="red")

    def close(self) -> None:
        if self._live:
            self._closed = True
            self._live.stop()

    def picture(self) -> RenderableType:
        """It fits the terminal, since what scrolls off its top cannot be redrawn."""
        running = [job for job in self._forecast.jobs if job.running and not self._closed]
        for job in running:
            job.read_log()
        stages = Table.grid(Column(no_wrap=True), "", Column(justify="right"), padding=(0, 2))
        for name, jobs in self._stages.items():
            done = sum(job.done for job in jobs)
            stages.add_row(name, ProgressBar(len(jobs), done, width=40), f"{done}/{len(jobs)}")
        clock = f"{_clock(time.monotonic() - self._began)} so far"
        left = self._time_left() if running else ""
        heading = ", ".join(filter(None, [self._heading(), clock, left]))
        parts: list[RenderableType] = [Text(heading, style="bold"), stages]
        if running:
            parts += ["", self._running(running, self._out.height - len(self._stages) - 6)]
        return Group(*parts)

    def _running(self, jobs: list[Job], room: int) -> Table:
        figures = ("epoch", *_FIGURES.values()) if any(job.epochs for job in jobs) else ()
        table = Table(box=None, pad_edge=False, header_style="dim", expand=True)
        table.width = min(self._out.width - 3, 100)  # The echo of Ctrl-C must not start a line.
        table.add_column("running", no_wrap=True, ratio=1)
        for title in (*figures, "time"):
            table.add_column(title, justify="right", no_wrap=True)
        for job in sorted(jobs, key=lambda job: (not job.epochs, job.began))[: max(room, 1)]:
            cells = [""] * len(figures)
            if job.epochs and figures:
                last = job.epochs[-1]
                cells = [f"{last['epoch']:.0f}"]
                cells += [f"{last[key]:.3f}" if key in last else "–" for key in _FIGURES]
            name = job.subject if job.epochs else f"{job.rule} {job.subject} {job.percent}"
            table.add_row(name, *cells, _clock(time.time() - (job.began or time.time())))
        if hidden := len(jobs) - table.row_count:
            table.add_row(f"and {hidden} more")
        return table

    def _heading(self) -> str:
        jobs = [job for jobs in self._stages.values() for job in jobs]
        done = sum(job.done for job in jobs)
        return f"{self._forecast.plan.study.name}: {done} of {len(jobs)} jobs done"

    def _time_left(self) -> str:
        seconds = self._forecast.seconds()
        return f"about {in_words(seconds)} left" if seconds else ""

    def _say(self, line: str) -> None:
        self._out.print(line, soft_wrap=True)


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
