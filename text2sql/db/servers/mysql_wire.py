"""What the engines that speak MySQL's protocol share, through PyMySQL."""

from contextlib import closing, suppress
from typing import Any

from sqlalchemy import URL

from text2sql.db.servers.server import SECONDS_TO_CONNECT, ServerDatabase
from text2sql.db.servers.session import TAG, DriverSession, Started, rows_of
from text2sql.db.servers.urls import Parameters

CONNECT_ARGUMENTS: dict[str, Any] = {"connect_timeout": SECONDS_TO_CONNECT, "charset": "utf8mb4", "program_name": TAG}
ENCRYPTED, VERIFIED = {"ssl_check_hostname": "false"}, {"ssl_verify_cert": "true", "ssl_verify_identity": "true"}
SSL_MODES = {
    "disabled": {"ssl_disabled": "true"},
    "preferred": {},
    "required": ENCRYPTED,
    "verify_ca": {"ssl_verify_cert": "true"},
    "verify_identity": VERIFIED,
}
PARAMETERS = Parameters(
    known="""charset collation unix_socket connect_timeout read_timeout write_timeout init_command sql_mode autocommit
    read_default_file read_default_group bind_address program_name max_allowed_packet binary_prefix use_unicode
    server_public_key client_flag ssl_ca ssl_capath ssl_cert ssl_key ssl_key_password ssl_cipher ssl_disabled
    ssl_check_hostname ssl_verify_cert ssl_verify_identity""".split(),
    renamed={
        **dict.fromkeys(("ssl-mode", "sslmode", "ssl_mode"), SSL_MODES),
        **dict.fromkeys(("usessl", "requiressl"), {"true": ENCRYPTED, "false": {}}),  # noqa: RUF024
        **dict.fromkeys(("ssl", "tls"), {"true": VERIFIED, "skip-verify": ENCRYPTED, "false": {}}),  # noqa: RUF024
        "sslaccept": {"strict": VERIFIED, "accept_invalid_certs": ENCRYPTED},
        "ssl-ca": "ssl_ca",
        "socket": "unix_socket",
    },
    ignored="""servertimezone allowpublickeyretrieval useunicode characterencoding autoreconnect reconnect parsetime
    zerodatetimebehavior rewritebatchedstatements connection_limit pool_timeout loc""".split(),
)


class MySQLWire(ServerDatabase):
    """The driver sends one statement at a time."""

    parameters = PARAMETERS

    def cancel(self, session: DriverSession) -> None:
        """From a connection outside the pool."""
        with closing(self._open()) as other:
            other.cursor().execute(f"KILL QUERY {session.driver.thread_id():d}")

    def finish(self, session: DriverSession) -> None:
        """Closing a streaming cursor reads all that is left, so the query is stopped first."""
        import pymysql

        if session.is_running and session.cursor.description and session.cursor.fetchone() is not None:
            self.cancel(session)
            with suppress(pymysql.Error):
                session.cursor.close()
            session.connection.invalidate()  # A KILL that came late must not meet the next query.
        else:
            super().finish(session)

    def _driver_url(self) -> URL:
        """With a CA, the driver verifies the server. Told to verify as well, it forgets the CA."""
        url = self.url.set(drivername="mysql+pymysql")
        if "ssl_ca" in url.query and "ssl_verify_cert" in url.query:
            by_name = {"ssl_check_hostname": str(url.query.get("ssl_verify_identity", "false"))}
            return url.difference_update_query(VERIFIED).update_query_dict(by_name)
        return url

    def _open(self) -> Any:
        import pymysql
        from sqlalchemy.dialects.mysql.pymysql import dialect

        named = dialect(dbapi=pymysql).create_connect_args(self._driver_url())[1]
        return pymysql.connect(**{**CONNECT_ARGUMENTS, **named})

    def _start(self, session: DriverSession, sql: str) -> Started:
        from pymysql.cursors import SSCursor

        session.cursor = session.driver.cursor(SSCursor)
        session.cursor.execute(sql)
        return rows_of(session.cursor, self.rows_at_once)
