"""The review page's server in this process, asked as the page asks it."""

from starlette.testclient import TestClient

from mci_assets.core.token_guard import TokenGuard
from mci_assets.review.app import review_app
from mci_assets.review.cached_study import CachedStudy
from mci_assets.study.folder import Study


class Page:
    def __init__(self, root):
        self.client = TestClient(TokenGuard(review_app(CachedStudy(Study.at(root))), "secret"))
        self.client.get("/?token=secret")

    def queue(self):
        return self.client.get("/api/queue").json()

    def path(self, person):
        return next(f"/api/recordings/{r['id']}" for r in self.queue()["rows"] if r["participant"] == person)

    def view(self, person, **changes):
        answer = self.client.post(f"{self.path(person)}/view", json={"changes": changes})
        assert answer.status_code == 200, answer.text
        return answer.json()

    def save(self, person, version=None, warnings_seen=(), **changes):
        path = self.path(person)
        version = self.client.get(path).json()["version"] if version is None else version
        body = {"changes": changes, "version": version, "by": "Ann", "warnings_seen": warnings_seen}
        return self.client.put(path, json=body)
