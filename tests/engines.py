"""Each engine, set up with the same shop for the contract. `url` is that of the account which the manual recommends."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
from conftest import make_db, write
from servers import PASSWORD, USER, MariaDB, MySQL, Postgres, free_port, opted_in, program, running

STAND_INS = Path(__file__).parent / "stand_ins"


class Engine:
    """`case` is its entry in cases/engines.yml."""

    def __init__(self, case, folder):
        self.case, self.folder, self.stack = case, folder, ExitStack()

    @property
    def writer_url(self):
        return self.url

    def set_up(self):
        self.start()
        for statement in self.statements():
            self.admin(statement)

    def statements(self):
        return filter(str.strip, self.case["setup"].split(";"))

    def start(self):
        pass

    def stop(self):
        pass

    def restart(self):
        self.stop()
        self.start()

    def is_busy(self):
        return False


class File(Engine):
    def set_up(self):
        self.url = str(make_db(self.folder / self.case["file"], self.case["setup"]))


class OnServer(Engine):
    kind = None

    def set_up(self):
        self.server = self.stack.enter_context(running(self.kind))
        self.url = self.server.database(self.case["setup"], "shop").replace("writer", "reader")

    @property
    def writer_url(self):
        return self.url.replace("reader", "writer")

    def restart(self):
        self.server.stop()
        self.server.start()

    def is_busy(self):
        return self.server.run(self.server.running.replace("writer", "reader"))


class OnPostgres(OnServer):
    kind = Postgres


class OnMariaDB(OnServer):
    kind = MariaDB


class OnMySQL(OnServer):
    kind = MySQL


class Process(Engine):
    """A server that is one command."""

    user = None

    def __init__(self, case, folder):
        super().__init__(case, folder)
        self.port, self.process = free_port(), None
        self.address = f"127.0.0.1:{self.port}"
        self.stack.callback(self.stop)

    def start(self):
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=log, stderr=log, user=self.user, start_new_session=True
            )
        deadline = time.monotonic() + 240
        while not self.is_up():
            assert self.process.poll() is None and time.monotonic() < deadline, (self.folder / "log").read_text()[
                -3000:
            ]
            time.sleep(0.1)

    def stop(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, 9)
            self.process.wait()

    def is_up(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


class BehindPgBouncer(Process):
    """Two connections to the server serve all clients, a transaction at a time."""

    user = USER

    def set_up(self):
        self.behind = OnPostgres(self.case, self.folder)
        self.stack.enter_context(self.behind.stack)
        self.behind.set_up()
        self.folder = Path(self.behind.server.folder)
        write(self.folder / "users", f'"reader" "{PASSWORD}"\n"writer" "{PASSWORD}"')
        write(
            self.folder / "pgbouncer.ini",
            f"""
            [databases]
            shop = host=127.0.0.1 port={self.behind.server.port}
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = {self.port}
            unix_socket_dir =
            auth_type = scram-sha-256
            auth_file = users
            pool_mode = transaction
            default_pool_size = 2
            server_round_robin = 1
            """,
        )
        self.url = f"postgresql://reader:{PASSWORD}@{self.address}/shop?options=-csearch_path%3Dpublic"
        self.start()

    @property
    def writer_url(self):
        return self.url.replace("reader", "writer")

    def command(self):
        return [program("pgbouncer"), "pgbouncer.ini"]

    def is_busy(self):
        return self.behind.is_busy()


class OnClickHouse(Process):
    @property
    def url(self):
        return f"clickhouse://reader:{PASSWORD}@{self.address}/shop"

    @property
    def writer_url(self):
        return self.url.replace("reader", "writer")

    def command(self):
        return [sys.executable, STAND_INS / "clickhouse.py", str(self.port), self.folder / "data"]

    def admin(self, sql):
        reply = httpx.post(f"http://{self.address}", content=sql, timeout=60)
        assert reply.is_success, reply.text
        return reply.text

    def is_busy(self):
        return self.admin("SELECT query FROM system.processes WHERE Settings['log_comment'] LIKE 'text2sql-%'")


class OnBigQuery(Process):
    @property
    def url(self):
        return f"bigquery://acme/shop?anonymous=true&api_endpoint=http://{self.address}"

    def command(self):
        return [sys.executable, STAND_INS / "bigquery.py", str(self.port), self.folder]

    def admin(self, sql):
        httpx.post(f"http://{self.address}/admin", json={"sql": sql}, timeout=60).raise_for_status()

    def jobs(self):
        return httpx.get(f"http://{self.address}/log").json()

    def is_busy(self):
        return [job for job in self.jobs() if job["status"]["state"] != "DONE"]

    def scans(self):
        return [job["configuration"]["query"]["query"] for job in self.jobs() if not job["configuration"].get("dryRun")]


class OnSnowflake(Process):
    @property
    def url(self):
        return f"snowflake://reader:{PASSWORD}@{self.address}/shop/public?protocol=http"

    def command(self):
        python = opted_in("FAKESNOW_HOME") / "bin" / "python"
        return [python, STAND_INS / "snowflake_server.py", str(self.port), self.folder]

    def admin(self, sql):
        from text2sql.db.connect import open_database

        with closing(open_database(self.url)._open()) as connection:
            connection.cursor().execute(sql)

    def requests(self):
        return httpx.get(f"http://{self.address}/log").json()

    def is_busy(self):
        return self.requests()["running"]

    def scans(self):
        queries = [one["sql"] for one in self.requests()["log"] if one.get("reads")]
        return [sql for sql in queries if re.search(r"\bFROM (?!information_schema)", sql)]


class OnTrino(Process):
    RULES = '{"catalogs": [{"user": "reader", "allow": "read-only"}, {"allow": "all"}]}'

    @property
    def url(self):
        return f"trino://reader@{self.address}/memory/shop"

    @property
    def writer_url(self):
        return self.url.replace("reader", "writer")

    def command(self):
        home, etc = opted_in("TRINO_HOME"), self.folder / "etc"
        server = next(home.rglob("plugin/tpch")).parent.parent
        for name in ("tpch", "memory") if not etc.exists() else ():
            write(etc / "catalog" / f"{name}.properties", f"connector.name={name}")
            (self.folder / "plugin").mkdir(exist_ok=True)
            (self.folder / "plugin" / name).symlink_to(server / "plugin" / name)
        rules = write(etc / "rules.json", self.RULES)
        write(etc / "access-control.properties", f"access-control.name=file\nsecurity.config-file={rules}")
        where = f"http-server.http.port={self.port}\ndiscovery.uri=http://{self.address}"
        config = write(etc / "config.properties", f"{where}\nplugin.dir={self.folder}/plugin")
        node = [f"-Dnode.{one}" for one in ("environment=test", "bind-ip=127.0.0.1", "internal-address=127.0.0.1")]
        java = [
            "-Xmx2G",
            "-XX:TieredStopAtLevel=1",
            "-Djdk.attach.allowAttachSelf=true",
            "--add-modules=jdk.incubator.vector",
        ]
        main = [f"-Dconfig={config}", "-cp", f"{server}/lib/*", "io.trino.server.TrinoServer"]
        return [next(home.rglob("bin/java")), *java, *node, *main]

    def is_up(self):
        return "SERVER STARTED" in (self.folder / "log").read_text()

    def restart(self):
        """Its tables are in memory."""
        self.stop()
        self.set_up()

    def admin(self, sql):
        import trino

        with closing(trino.dbapi.connect("127.0.0.1", self.port, "writer", catalog="memory", schema="shop")) as own:
            return own.cursor().execute(sql).fetchall()

    def is_busy(self):
        return self.admin("SELECT query FROM system.runtime.queries WHERE user = 'reader' AND \"end\" IS NULL")


class OnSpark(Process):
    @property
    def url(self):
        return f"spark://{self.address}/shop"

    def command(self):
        opted_in("WITH_SPARK")
        import pyspark

        self.ui_port = free_port()
        settings = {
            "connect.grpc.binding.address": "127.0.0.1",
            "connect.grpc.binding.port": self.port,
            "driver.host": "127.0.0.1",
            "driver.bindAddress": "127.0.0.1",
            "ui.port": self.ui_port,
            "sql.shuffle.partitions": 1,
            "sql.warehouse.dir": self.folder / f"warehouse-{self.ui_port}",
            "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        }
        home = Path(pyspark.__file__).parent
        return [
            *("env", f"SPARK_HOME={home}", "SPARK_LOCAL_IP=127.0.0.1", home / "bin" / "spark-submit"),
            *("--master", "local[2]", "--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
            *(flag for name, value in settings.items() for flag in ("--conf", f"spark.{name}={value}")),
            "spark-internal",
        ]

    def restart(self):
        """Its catalog is in memory."""
        self.stop()
        self.set_up()

    def admin(self, sql):
        from text2sql.db.connect import open_database

        with closing(open_database(self.url)._open()) as connection:
            connection.spark.sql(sql).collect()

    def is_busy(self):
        listed = f"http://127.0.0.1:{self.ui_port}/api/v1/applications"
        id = httpx.get(listed, timeout=30).json()[0]["id"]
        return httpx.get(f"{listed}/{id}/jobs?status=running", timeout=30).json()


KINDS = {
    "sqlite": File,
    "duckdb": File,
    "postgres": OnPostgres,
    "pgbouncer": BehindPgBouncer,
    "mariadb": OnMariaDB,
    "mysql": OnMySQL,
    "trino": OnTrino,
    "clickhouse": OnClickHouse,
    "spark": OnSpark,
    "snowflake": OnSnowflake,
    "bigquery": OnBigQuery,
}
