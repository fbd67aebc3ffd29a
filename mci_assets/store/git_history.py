"""What a study's git repository holds, in any commit, branch, stash or experiment."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MOST_BYTES = 10_000_000
"""Of a larger file, such as a video committed by mistake, only the name is kept."""


@dataclass(frozen=True)
class GitHistory:
    commits: list[dict[str, bytes]]
    """Each commit's files, by path. Equal files are one object in memory."""
    other_texts: list[bytes]
    """The commits' messages, and files that were staged and never committed."""

    def files(self) -> Iterator[tuple[str, bytes]]:
        return iter({item for commit in self.commits for item in commit.items()})


def read_history(root: Path) -> GitHistory:
    if not (root / ".git").exists():
        return GitHistory([], [])
    from dulwich.object_store import iter_tree_contents
    from dulwich.objects import Blob, Commit
    from dulwich.repo import Repo

    blobs: dict[bytes, bytes] = {}
    trees, messages = [], []
    with Repo(str(root)) as repo:
        for name in set(repo.object_store):
            match repo.object_store[name]:
                case Blob() as blob:
                    blobs[name] = blob.data if blob.raw_length() <= MOST_BYTES else b""
                case Commit() as commit:
                    messages.append(commit.message)
                    with suppress(KeyError):  # What git has begun to prune.
                        trees.append(list(iter_tree_contents(repo.object_store, commit.tree)))
    commits = [
        {file.path.decode(errors="replace"): blobs[file.sha] for file in tree if file.sha in blobs}
        for tree in trees
    ]
    committed = {file.sha for tree in trees for file in tree}
    return GitHistory(commits, [*messages, *(blobs[name] for name in blobs.keys() - committed)])
