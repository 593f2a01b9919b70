"""What a collection's job is doing, and what its user should do next."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from flask import Blueprint, flash, jsonify, redirect, render_template, request, url_for

from dewdrop.escaping import counted
from dewdrop.jobs.processes import last_lines
from dewdrop.jobs.summary import Summary, summarise
from dewdrop.model import Reason, now
from dewdrop.store.searches import Searches
from dewdrop.web.context import Answer, collection
from dewdrop.web.wording import plainly
from dewdrop.web.workspace_list import Collection

LOG_LINES, LOG_WIDTH = 50, 400  # Enough to see what is happening. The log file has the rest.
EMPTY_LEVEL = 44  # How far down the drawing of a drop its water stands before a job begins.
REVIEW_SECONDS = 60  # A crawl that has run for so long is worth a look before it goes much further.
FEW_RECORDS = 3  # With fewer, a site's refusal of crawlers is probably the reason.
_LOG_LINE = re.compile(r"\d{4}-\d\d-\d\d (\d\d:\d\d:\d\d) [A-Z]+ (.*)")
_SCREENS = {"site": "crawl", "deepweb": "crawl", "analyse": "analysis", "export": "analysis", "teach": "analysis"}

routes = Blueprint("activity", __name__)


@dataclass
class Activity:
    summary: Summary
    state: Literal["new", "running", "stopping", "done", "paused", "stopped", "failed"] = "new"
    purpose: str = ""
    """crawl, analysis, or another spider's name."""
    message: str = ""
    step: str = "Starting"
    done: int = 0
    total: int | None = None
    measure: str = ""
    """`done` and `total` in words."""
    time_left: str = ""
    log: list[str] = field(default_factory=list)
    offers_review: bool = False

    @property
    def active(self) -> bool:
        return self.state in ("running", "stopping")

    @property
    def level(self) -> int:
        """Where the water stands in the drawing of a drop."""
        done, total = self.summary.done, self.summary.done + self.summary.queued
        if self.active:
            done, total = self.done, self.total or 0
        return round(EMPTY_LEVEL * (1 - min(1, done / total if total else 0)))

    @property
    def unfinished_crawl(self) -> bool:
        waiting = self.summary.queued and any(_SCREENS.get(crawl.spider) for crawl in self.summary.crawls)
        waiting = waiting or any("same command" in gap.remedy for gap in self.summary.gaps)
        return bool(waiting) or (self.purpose == "crawl" and self.state in ("stopped", "paused"))

    @property
    def is_rescued(self) -> bool:
        return any(Path(folder).name == "site" for folder in self.summary.exports)

    @property
    def heading(self) -> str:
        subject = self.purpose if self.purpose in ("crawl", "analysis", "harvest") else "job"
        if self.active:
            return "Stopping" if self.state == "stopping" else self.step
        endings = {
            "done": "has finished",
            "paused": "has paused",
            "stopped": "was stopped",
            "failed": "could not finish",
        }
        if subject == "crawl" and self.state == "done" and self.summary.gaps:
            return "The crawl has ended, with gaps"
        return f"The {subject} {endings[self.state]}" if self.state in endings else "Ready"

    @property
    def advice(self) -> str:
        summary = self.summary
        if self.active:
            return "This can take a long time on a large site. It goes on if you close this tab."
        if self.purpose == "harvest" and self.state == "stopped":
            return "Nothing is lost, and the schedule goes on: each target shows when. Pause one to keep it waiting."
        if self.state == "failed":
            return "Put that right and start it again. Nothing already found is lost."
        if self.purpose == "analysis":
            if self.state == "stopped":
                return "Nothing is lost. Start the analyser again, and it goes on from where it stopped."
            return "Your discovery records are ready." if summary.exports else "Start the analyser to write the files."
        if self.unfinished_crawl:
            so_far = ", or analyse the records found so far" if summary.records else ""
            return f"Nothing is lost. Resume the crawl to go on from where it stopped{so_far}."
        if not summary.records:
            return "Give the address of a site, and start the crawl."
        if summary.records < FEW_RECORDS and {left.reason for left in summary.skipped} & {
            Reason.ROBOTS,
            Reason.NOFOLLOW,
        }:
            return "The site asks crawlers to keep out. If it is yours, tick “Ignore robots.txt” under More options."
        if self.is_rescued and not summary.unanalysed:
            return "The site has been rescued. The Analyser screen has its downloads, and more formats."
        return f"Dewdrop found {counted(summary.records, 'record')}. Next, the analyser makes them discovery-friendly."


def _measure_by_form(activity: Activity, chosen: Collection) -> None:
    """Show progress as the current form's share of records. Its queue is always short, and so tells nothing."""
    if not (activity.summary.job and activity.summary.job.name == "deepweb" and activity.purpose == "crawl"):
        return
    forms = (form for form in Searches(chosen.workspace.db).reports() if form.searched and not form.stopped)
    if form := next(forms, None):
        activity.done, activity.total, activity.measure = form.records, form.total, f"This form: {form.completeness}"


def activity_of(chosen: Collection) -> Activity:
    # Asked first, so that a job which ends meanwhile is not mistaken for one that never began.
    ours, launch = chosen.job.running, chosen.job.launch
    summary = summarise(chosen.workspace)
    activity, job = Activity(summary), summary.job
    if launch and not (job and job.started.timestamp() >= int(launch.started)):
        # The process has yet to record its job, or ended before it could.
        activity.purpose, activity.state = launch.purpose, "stopped" if launch.stopped else "failed"
        activity.message = "" if ours or launch.stopped else plainly(chosen.job.last_message)
    elif job:
        activity.purpose = _SCREENS.get(job.name, job.name)
        activity.state = "stopped" if job.status == "running" else job.status
        ended = [crawl for crawl in summary.crawls if crawl.ended and crawl.ended >= job.started]
        ended = ended if activity.purpose == "crawl" else []
        if activity.state == "done" and not all(crawl.finished for crawl in ended):
            activity.state = "paused"
        if not ours and activity.state != "stopped":
            activity.message = plainly(
                job.message or " ".join(dict.fromkeys(crawl.message for crawl in ended if crawl.message))
            )
        if headway := job.progress:
            activity.step, activity.done, activity.total = headway.title, headway.done, headway.total
            activity.measure, activity.time_left = headway.amount, headway.time_left
    if ours or summary.state == "running":
        is_stopping = launch.stopped if ours and launch else job and job.stop_asked
        activity.state = "stopping" if is_stopping else "running"
        _measure_by_form(activity, chosen)
        if job and job.status == "running" and activity.purpose == "crawl":
            is_due = (now() - job.started).total_seconds() >= REVIEW_SECONDS
            activity.offers_review = is_due and bool(chosen.workspace.plans.survey().templates)
    lines = filter(None, map(_LOG_LINE.fullmatch, last_lines(chosen.workspace.log_file)))
    activity.log = [f"{line[1]}  {plainly(line[2][:LOG_WIDTH])}" for line in lines][-LOG_LINES:]
    return activity


@routes.get("/activity")
def progress() -> Answer:
    activity = activity_of(collection())
    html = render_template("parts/progress.html", activity=activity)
    log = "\n".join(activity.log)
    shown = {"heading": activity.heading, "level": activity.level, "review": activity.offers_review}
    return jsonify(active=activity.active, html=html, log=log, **shown)


@routes.post("/stop")
def stop() -> Answer:
    if collection().busy:
        collection().stop()
    else:
        flash("The job had already ended.")
    screens = {"analyser": "analyser.screen", "targets": "targets.listing", "review": "review.screen"}
    return redirect(url_for(screens.get(request.form.get("from", ""), "crawler.screen")), 303)
