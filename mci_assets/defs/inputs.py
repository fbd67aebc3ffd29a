"""The first asset of each task, which carries the checks of `mci check`. They report counts alone."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.defs.partitions import THEMES
from mci_assets.defs.resources import redact_errors
from mci_assets.study.findings import Findings
from mci_assets.study.inputs import examine
from mci_assets.study.probes import probe_theme

ERRORS = {
    "settings_valid": "params.yaml has no unknown or wrong setting.",
    "tables_valid": "Every row can be read, and has a known person and label.",
    "files_present": "Every listed file is there, and every correction has its recording.",
    "one_person_per_recording": "No recording is listed under two ids.",
}
WARNINGS = {
    "no_repeated_recordings": "No recording is listed twice in a theme.",
    "files_readable": "Every file opens, and is within the limits.",
    "enough_people": "The tables list enough people of each diagnosis for a verdict.",
}


def input_asset(task: str) -> dg.AssetsDefinition:
    key = dg.AssetKey([task, "raw_recordings"])

    @dg.asset(
        key=key,
        group_name=task,
        partitions_def=THEMES[task],
        backfill_policy=dg.BackfillPolicy.single_run(),
        check_specs=[
            dg.AssetCheckSpec(name, asset=key, description=f"{description} `mci check` gives the details.")
            for name, description in (ERRORS | WARNINGS).items()
        ],
    )
    def raw_recordings(
        context: dg.AssetExecutionContext, study: dg.ResourceParam[OpenStudy]
    ) -> Iterator[Any]:
        """The theme's recordings and labels, hashed. It fails on any problem that `mci check` lists."""
        findings = Findings()
        with redact_errors(study):
            examine(study.study, study.digests, findings)
        faults = (findings.settings, findings.tables, findings.files, findings.shared_media)
        errors = [_result(name, len(found)) for name, found in zip(ERRORS, faults, strict=True)]
        if findings.problems:
            yield from errors
        with redact_errors(study):
            themes = [t for t in study.inputs.themes if t.task == task and t.key in context.partition_keys]
            unreadable = sum(bool(p.fault) for theme in themes for p in probe_theme(study.inputs, theme))
            for theme in themes:
                normal, impaired = theme.class_sizes
                counts = {"recordings": len(theme.entries), "normal": normal, "impaired": impaired}
                metadata = counts | {"data_version": study.data_version(theme)}
                context.add_asset_metadata(metadata, partition_key=theme.key)
        yield dg.MaterializeResult()
        yield from errors
        warnings = (len(findings.copies), unreadable, sum(not theme.has_enough_people for theme in themes))
        yield from map(_result, WARNINGS, warnings)

    return raw_recordings


def _result(name: str, faults: int) -> dg.AssetCheckResult:
    severity = dg.AssetCheckSeverity.ERROR if name in ERRORS else dg.AssetCheckSeverity.WARN
    return dg.AssetCheckResult(
        check_name=name, passed=not faults, severity=severity, metadata={"faults": faults}
    )
