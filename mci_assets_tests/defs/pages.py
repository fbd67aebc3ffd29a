"""What Dagster's web interface shows and does, through its GraphQL."""

import time
from collections import defaultdict

MODELLING = ["trained_models", "evaluation_reports", "final_model"]
MEASURING = ["transcripts", "pvf_features", "features"]
PLACE = {"repositoryLocationName": "mci_assets.definitions", "repositoryName": "__repository__"}


def wait_for(look, expected=True, seconds=300):
    deadline = time.monotonic() + seconds
    while (seen := look()) != expected and time.monotonic() < deadline:
        time.sleep(3)
    assert seen == expected


def outdated(names, theme):
    return {f"fluency/{name}": {theme} for name in names} | {"study_report": {"study"}}


class DagsterPage:
    def __init__(self, server):
        self.ask = server.graphql

    def assets(self, fields="id"):
        nodes = self.ask(f"{{ assetNodes {{ assetKey {{ path }} {fields} }} }}")["assetNodes"]
        return {"/".join(node["assetKey"]["path"]): node for node in nodes}

    def not_fresh(self):
        """Give each asset that is stale or missing, with the themes in which it is."""
        query = """query($key: AssetKeyInput!) {
            assetNodeOrError(assetKey: $key) { ... on AssetNode { staleStatusByPartition } } }"""
        found = defaultdict(set)
        for name, node in self.assets("partitionKeys staleStatus").items():
            states = [node["staleStatus"]]
            if node["partitionKeys"]:
                states = self.ask(query, key=node["assetKey"])["assetNodeOrError"]["staleStatusByPartition"]
            # A theme may be added between the two queries. The next look sees it in both.
            for key, state in zip(node["partitionKeys"] or ["study"], states, strict=False):
                if state != "FRESH":
                    found[name].add(key.rpartition("|")[2])
        return dict(found)

    def not_passing(self):
        fields = """assetChecksOrError {
            ... on AssetChecks { checks { name executionForLatestMaterialization { status } } } }"""
        return {
            f"{name}:{check['name']}"
            for name, node in self.assets(fields).items()
            for check in node["assetChecksOrError"]["checks"]
            if (check["executionForLatestMaterialization"] or {}).get("status") != "SUCCEEDED"
        }

    def metadata(self, asset, partition):
        fields = f"""assetMaterializations(partitions: ["{partition}"], limit: 1) {{ metadataEntries {{ label
            ... on UrlMetadataEntry {{ url }} ... on IntMetadataEntry {{ intValue }}
            ... on TextMetadataEntry {{ text }} }} }}"""
        entries = self.assets(fields)[asset]["assetMaterializations"][0]["metadataEntries"]
        return {entry["label"]: list(entry.values())[-1] for entry in entries}

    def last_tick(self, sensor):
        query = """query($s: SensorSelector!) { sensorOrError(sensorSelector: $s) {
            ... on Sensor { sensorState { ticks(limit: 1) { status } } } } }"""
        ticks = self.ask(query, s=PLACE | {"sensorName": sensor})["sensorOrError"]["sensorState"]["ticks"]
        return ticks and ticks[0]["status"]

    def runs(self):
        """Give each run's status by its id, the latest first."""
        runs = self.ask("{ runsOrError { ... on Runs { results { id status } } } }")["runsOrError"]["results"]
        return {run["id"]: run["status"] for run in runs}

    def launch(self, job="update_study", asset=None, theme=None):
        """Launch a job, or one theme of an asset, and give the run's status at its end."""
        selection = {"assetSelection": [{"path": asset.split("/")}]} if asset else {}
        tags = [{"key": "dagster/partition", "value": theme}] if theme else []
        run = self.ask(
            """mutation($p: ExecutionParams!) {
                launchRun(executionParams: $p) { ... on LaunchRunSuccess { run { id } } } }""",
            p={"selector": PLACE | {"jobName": job} | selection, "executionMetadata": {"tags": tags}},
        )["launchRun"]["run"]["id"]
        wait_for(lambda: self.runs()[run] in ("SUCCESS", "FAILURE"))
        return self.runs()[run]

    def materialize(self, asset, theme):
        return self.launch("__ASSET_JOB", asset, theme)

    def preview_all(self):
        query = """query($p: AssetBackfillPreviewParams!) {
            assetBackfillPreview(params: $p) { assetKey { path } partitions { partitionKeys } } }"""
        planned = self.ask(query, p=self._everything() | {"partitionNames": []})["assetBackfillPreview"]
        return {"/".join(one["assetKey"]["path"]): one["partitions"] for one in planned}

    def materialize_all(self):
        backfill = self.ask(
            """mutation($p: LaunchBackfillParams!) {
                launchPartitionBackfill(backfillParams: $p) {
                    ... on LaunchBackfillSuccess { backfillId } } }""",
            p=self._everything() | {"allPartitions": True},
        )["launchPartitionBackfill"]["backfillId"]
        query = """query($id: String!) {
            partitionBackfillOrError(backfillId: $id) { ... on PartitionBackfill { status } } }"""
        done = {"partitionBackfillOrError": {"status": "COMPLETED_SUCCESS"}}
        wait_for(lambda: self.ask(query, id=backfill), done, seconds=600)

    def reload(self):
        query = (
            "mutation($n: String!) { reloadRepositoryLocation(repositoryLocationName: $n) { __typename } }"
        )
        self.ask(query, n=PLACE["repositoryLocationName"])

    def _everything(self):
        return {"assetSelection": [node["assetKey"] for node in self.assets().values()]}
