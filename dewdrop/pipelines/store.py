"""Stores each visit in one transaction: its body, its records, what it leads to, and the end of its lease."""

from dewdrop.downloads.component import Component
from dewdrop.model import Document, Page, Reason, State
from dewdrop.spiders.visit import Visit
from dewdrop.store.pages import StoredPage


class StorePipeline(Component):
    def process_item(self, visit: Visit) -> Visit:
        # The signal that stops a job may have ended its worker too. The task keeps its lease for the next run.
        if not self.spider.error and not self.spider.job.stopping:
            try:
                with self.spider.workspace.transaction():
                    self._store(visit)
            except Exception as error:
                self.spider.abort(error)
        return visit

    def _store(self, visit: Visit) -> None:
        guide, records = visit.guide, self.spider.workspace.records
        body, new_records = "", 0
        if visit.page and visit.document and visit.state == State.DONE:
            body = self._keep_page(visit, visit.page, visit.document)
        for find in visit.finds:
            number, change = records.put(find, guide.crawl, body)
            new_records += change == "new"
            if change != "same":
                visit.fresh.append((number, find.document))
        if guide.crawl.round > 1 and _has_vanished(visit):
            records.mark_gone(guide.key(visit.task.url), guide.crawl)
        for write in visit.writes:
            write()
        self.spider.frontiers[guide].settle(visit, body, new_records)

    def _keep_page(self, visit: Visit, page: Page, document: Document) -> str:
        pages = self.spider.workspace.pages
        is_text = not (document.problem and document.problem.reason == Reason.NOT_TEXT)
        body = pages.keep_body(page.body) if visit.keep_body and is_text else ""
        if visit.task.method == "GET":
            stored = StoredPage(
                key=visit.guide.key(page.url),
                crawl=visit.guide.name,
                url=page.url,
                content_type=page.content_type,
                headers=page.headers,
                body=body,
                has_forms=document.has_forms,
                needs_script=document.needs_script,
                links=list(dict.fromkeys(link.url for link in document.links)),
            )
            pages.put(stored)
        return body


def _has_vanished(visit: Visit) -> bool:
    """Only a site's plain word removes a record: never a failure, a refusal or a passing redirect."""
    if not visit.problem or not visit.page or visit.task.method != "GET" or visit.guide.failure:
        return False
    if visit.problem.reason == Reason.REDIRECTED:
        moved = visit.guide.key(visit.problem.detail) != visit.guide.key(visit.task.url)
        return moved and visit.page.status in (200, 301, 308)
    return visit.problem.reason == Reason.NOINDEX or (
        visit.problem.reason == Reason.BROKEN and visit.page.status in (200, 404, 410)
    )
