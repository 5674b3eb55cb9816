import base64
import json
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from dateutil.relativedelta import relativedelta

from text2sql.db.database import CATALOG_TIMEOUT, TableStats, left_out
from text2sql.db.durations import interval
from text2sql.db.servers.server import SECONDS_TO_CONNECT, ServerDatabase
from text2sql.db.servers.session import TAG, DriverSession, Started
from text2sql.db.servers.urls import TRUE, Parameters
from text2sql.errors import QueryRefused
from text2sql.sql.catalog import Column, ForeignKey, Table

LEAST_BILLED = 10 * 2**20
"""For each table that a query reads. A lower limit would fail every query."""
ROWS_A_PAGE = 10_000
REQUESTS_AT_ONCE = 8
TYPES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}


class BigQueryDatabase(ServerDatabase):
    """`bigquery://PROJECT/DATASET`. The catalog comes from the API, which charges nothing for it."""

    dialect, driver_module, extra = "bigquery", "google.cloud.bigquery", "bigquery"
    parameters = Parameters(
        known="""location credentials_path credentials_base64 billing_project_id maximum_bytes_billed priority
        use_query_cache labels api_endpoint anonymous""".split(),
        ignored=("arraysize", "list_tables_page_size"),
    )
    has_lock = server_keeps_deadline = True
    estimate_unit = "bytes"
    _stats: dict[str, TableStats]

    @property
    def default_max_estimate(self) -> float:
        return float(str(self.url.query.get("maximum_bytes_billed", 100e9)))

    def cancel(self, session: DriverSession) -> None:
        if job := session.cursor:
            session.driver.cancel_job(job.job_id, location=job.location, **_patience(SECONDS_TO_CONNECT))

    def finish(self, session: DriverSession) -> None:
        """Ctrl-C, or a request that failed, leaves the job running."""
        if session.cursor and session.cursor.state != "DONE":
            self.cancel(session)

    def table_stats(self) -> dict[str, TableStats]:
        return super().table_stats() | self._stats

    def _open(self) -> Any:
        from google.api_core.client_info import ClientInfo
        from google.auth.credentials import AnonymousCredentials
        from google.cloud.bigquery import Client
        from google.oauth2.service_account import Credentials

        given: dict[str, Any] = dict(self.url.query)
        credentials = None
        if given.get("anonymous", "").lower() in TRUE:
            credentials = AnonymousCredentials()
        elif "credentials_path" in given:
            credentials = Credentials.from_service_account_file(given["credentials_path"])
        elif "credentials_base64" in given:
            credentials = Credentials.from_service_account_info(
                json.loads(base64.b64decode(given["credentials_base64"]))
            )
        return Client(
            project=given.get("billing_project_id") or self.url.host or getattr(credentials, "project_id", None),
            credentials=credentials,
            location=given.get("location"),
            client_info=ClientInfo(user_agent=TAG),
            client_options={"api_endpoint": given.get("api_endpoint")},
        )

    def _send(self, session: DriverSession, sql: str, **settings: Any) -> Any:
        from google.cloud.bigquery import QueryJobConfig

        given: dict[str, Any] = dict(self.url.query)
        labels = dict(pair.partition(":")[::2] for pair in given.get("labels", "").split(",") if pair)
        config = QueryJobConfig(use_legacy_sql=False, labels={"client": TAG, **labels}, **settings)
        config.use_query_cache = given.get("use_query_cache", "true").lower() in TRUE and not config.dry_run
        config.priority = given.get("priority", "INTERACTIVE")
        if self.url.database:
            config.default_dataset = f"{self.url.host or session.driver.project}.{self.url.database}"
        # A job that is tried again is billed again.
        return session.driver.query(
            sql, config, job_id_prefix=f"{TAG}-", job_retry=None, **_patience(SECONDS_TO_CONNECT)
        )

    def _estimate(self, session: DriverSession, sql: str) -> float:
        job = self._send(session, sql, dry_run=True)
        if job.statement_type not in ("SELECT", None):
            raise QueryRefused("Refused: BigQuery does not read this as a single SELECT statement.")
        session.connection.info["tables"] = len(job.referenced_tables)
        return float(job.total_bytes_processed or 0)

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        self._estimate(connection, sql)

    def _start(self, session: DriverSession, sql: str) -> Started:
        limit = max(int(self.max_estimate or 0), LEAST_BILLED * max(session.connection.info["tables"], 1))
        milliseconds = math.ceil(session.timeout * 1000) + 100
        session.cursor = job = self._send(session, sql, maximum_bytes_billed=limit, job_timeout_ms=milliseconds)
        rows = job.result(
            page_size=ROWS_A_PAGE,
            max_results=session.max_rows,
            job_retry=None,
            **_patience(session.timeout + SECONDS_TO_CONNECT),
        )
        billed = job.total_bytes_billed
        session.scanned_bytes = job.total_bytes_processed if billed is None else billed
        return [field.name for field in rows.schema], (list(map(_cell, row)) for row in rows)

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        self.default_schema, self._stats = self.url.database or "", {}
        with self._connection(CATALOG_TIMEOUT, None) as session, ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            client = session.driver
            listed = list(self._listed(client, warnings))
            found = list(threads.map(lambda item: self._read_table(client, item, warnings), listed))
        return self._without_broken_views(found, warnings)

    def _listed(self, client: Any, warnings: list[str]) -> Iterator[Any]:
        from google.api_core.exceptions import Forbidden, NotFound

        project, patience = self.url.host or client.project, _patience(SECONDS_TO_CONNECT)
        named = self.options.schemas or list(filter(None, [self.url.database]))
        for dataset in named or [one.dataset_id for one in client.list_datasets(project, **patience)]:
            try:
                yield from client.list_tables(f"{project}.{dataset}", **patience)
            except (Forbidden, NotFound) as error:
                if len(named) == 1:
                    raise
                warnings.append(f"The data set {dataset} cannot be read and was left out: {self._explain(error)}")

    def _read_table(self, client: Any, item: Any, warnings: list[str]) -> Table | None:
        from google.api_core.exceptions import ClientError

        name, is_view = self._full_name(item.dataset_id, item.table_id), "VIEW" in (item.table_type or "")
        try:
            table = client.get_table(item.reference, **_patience(SECONDS_TO_CONNECT))
        except ClientError as error:
            warnings.append(left_out(name, is_view, self._explain(error)))
            return None
        if not is_view:
            self._stats[name] = TableStats(table.num_rows, table.modified)
        keys = table.table_constraints
        return Table(
            name=item.table_id,
            schema_name="" if item.dataset_id == self.default_schema else item.dataset_id,
            columns=tuple(Column(name=f.name, type=_type(f), comment=f.description or "") for f in table.schema),
            primary_key=tuple(keys.primary_key.columns) if keys and keys.primary_key else (),
            foreign_keys=tuple(map(self._key, keys.foreign_keys or ())) if keys else (),
            comment=" ".join(filter(None, [table.description, _partitioning(table)])),
            is_view=is_view,
            definition=table.view_query or table.mview_query or "",
        )

    def _key(self, key: Any) -> ForeignKey:
        return ForeignKey(
            columns=tuple(one.referencing_column for one in key.column_references),
            table=self._full_name(key.referenced_table.dataset_id, key.referenced_table.table_id),
            references=tuple(one.referenced_column for one in key.column_references),
        )

    def _message(self, error: Exception) -> str:
        reasons = getattr(error, "errors", None)
        return str(reasons[0].get("message") or error) if reasons and isinstance(reasons[0], dict) else str(error)


def _patience(seconds: float) -> dict[str, Any]:
    """The client would go on trying for ten minutes."""
    from google.cloud.bigquery import DEFAULT_RETRY

    return {"retry": DEFAULT_RETRY.with_timeout(min(seconds, SECONDS_TO_CONNECT / 2)), "timeout": seconds}


def _type(field: Any) -> str:
    kind = TYPES.get(field.field_type, field.field_type)
    if field.fields:
        kind = f"STRUCT<{', '.join(f'{one.name} {_type(one)}' for one in field.fields)}>"
    return f"ARRAY<{kind}>" if field.mode == "REPEATED" else kind


def _partitioning(table: Any) -> str:
    """A filter on it is what keeps a query cheap."""
    by = table.time_partitioning or table.range_partitioning
    if not by:
        return ""
    must = ", on which every query must filter" if table.require_partition_filter else ""
    return f"Partitioned by {by.field or '_PARTITIONTIME'}{must}."


def _cell(cell: Any) -> Any:
    if not isinstance(cell, relativedelta):
        return cell
    seconds = 3600 * cell.hours + 60 * cell.minutes + cell.seconds
    return interval(12 * cell.years + cell.months, cell.days, 1_000_000 * seconds + cell.microseconds)
