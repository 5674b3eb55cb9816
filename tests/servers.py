"""Real PostgreSQL, MariaDB and MySQL servers on loopback, in throwaway folders."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import psycopg
import pymysql
import pytest

PASSWORD = "s3cr3t-pw"
USER = "nobody" if os.geteuid() == 0 else None  # Neither server runs as root.


def program(name):
    places = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)),
    ]
    if found := shutil.which(name, path=os.pathsep.join(places)):
        return found
    return (pytest.fail if os.environ.get("REQUIRE_SERVERS") else pytest.skip)(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder):
        self.folder, self.port, self._numbers = folder, free_port(), count()
        subprocess.run(self.setup(), check=True, capture_output=True, user=USER, cwd=folder)
        self.start()
        self.run(self.account)

    def start(self):
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen(self.command(), stdout=quiet, stderr=quiet, user=USER, cwd=self.folder)
        for _ in range(600):
            try:
                return self.run("SELECT 1")
            except (psycopg.OperationalError, pymysql.OperationalError):
                time.sleep(0.1)
        raise TimeoutError("The server did not start.")

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)

    def run(self, script, database=None):
        """As the administrator. Returns the first statement's rows."""
        with closing(self.connect(database)) as connection, connection.cursor() as cursor:
            cursor.execute(script)
            rows = list(cursor.fetchall()) if cursor.description else []
            while cursor.nextset():
                pass
            return rows

    def database(self, script, name=None):
        """The URL of a new database, for an account that may do anything."""
        name = name or f"db{next(self._numbers)}"
        self.run(f"CREATE DATABASE {name}")
        self.run(script, name)
        return f"{self.engine}://writer:{PASSWORD}@127.0.0.1:{self.port}/{name}"


class Postgres(Server):
    engine, stop_signal = "postgresql", 2
    account = f"CREATE ROLE writer LOGIN SUPERUSER PASSWORD '{PASSWORD}'"
    running = "SELECT query FROM pg_stat_activity WHERE usename = 'writer' AND state <> 'idle'"

    def setup(self):
        auth = ["--auth-local=trust", "--auth-host=scram-sha-256"]
        return [program("initdb"), "-D", "data", "-U", "admin", "-E", "UTF8", "--locale=C", "--no-sync", *auth]

    def command(self):
        where = ["-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder]
        return [program("postgres"), "-D", "data", "-F", *where, "-c", "shared_preload_libraries=pg_stat_statements"]

    def connect(self, database):
        return psycopg.connect(
            host=self.folder, port=self.port, user="admin", dbname=database or "postgres", autocommit=True
        )


class MariaDB(Server):
    engine, stop_signal = "mariadb", 15
    account = f"GRANT ALL ON *.* TO writer@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'"
    running = "SELECT info FROM information_schema.processlist WHERE user = 'writer' AND info IS NOT NULL"

    def setup(self):
        return [
            program("mariadb-install-db"),
            *self._flags(),
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
        ]

    def command(self):
        where = [f"--port={self.port}", "--bind-address=127.0.0.1", f"--socket={self.folder}/socket"]
        return [program("mariadbd"), *self._flags(), *where, "--skip-name-resolve", "--character-set-server=utf8mb4"]

    def connect(self, database):
        flag = pymysql.constants.CLIENT.MULTI_STATEMENTS
        return pymysql.connect(
            unix_socket=f"{self.folder}/socket", user="root", database=database, autocommit=True, client_flag=flag
        )

    def _flags(self):
        return [
            "--no-defaults",
            f"--datadir={self.folder}/data",
            "--innodb-log-file-size=8M",
            "--innodb-flush-log-at-trx-commit=0",
            "--performance-schema",
            "--performance-schema-instrument=statement/%=ON",
        ]


class MySQL(MariaDB):
    engine = "mysql"
    account = f"CREATE USER writer@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'; GRANT ALL ON *.* TO writer@'127.0.0.1'"

    def setup(self):
        return [opted_in("MYSQL_HOME") / "bin" / "mysqld", *self._flags(), "--initialize-insecure"]

    def command(self):
        return [self.setup()[0], *super().command()[1:], "--mysqlx=OFF", "--skip-log-bin"]

    def _flags(self):
        return [flag for flag in super()._flags() if "log-file-size" not in flag]


def opted_in(variable):
    return Path(os.environ.get(variable) or pytest.skip(f"{variable} is not set"))


@contextmanager
def running(kind):
    with tempfile.TemporaryDirectory() as folder:
        if USER:
            shutil.chown(folder, USER)
        server = kind(folder)
        try:
            yield server
        finally:
            server.stop()
