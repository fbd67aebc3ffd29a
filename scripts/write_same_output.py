"""Record that today's code gives the output of an earlier version, so that saved models stay usable.

Remove the entry of anything whose output you changed. Run this for the rest, once their golden tests pass.
"""

from mci_assets.analysis.code_versions import source_of
from mci_assets.core.files import read_json, write_json
from mci_assets.task.registry import declarations

if __name__ == "__main__":
    for task in declarations().values():
        if task.same_output and (listed := read_json(task.same_output, {})):
            write_json(
                task.same_output,
                {part: entry | {"source": source_of(task, part)} for part, entry in listed.items()},
            )
