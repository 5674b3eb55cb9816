import sqlite3

from text2sql.engine import ServerDatabase, tables_from


class AcmeDatabase(ServerDatabase):
    """`acme:///FILE`. SQLite's driver stands for a server's."""

    dialect = "sqlite"

    def cancel(self, session):
        session.driver.interrupt()

    def _open(self):
        return sqlite3.connect(f"file:{self.url.database}?mode=ro", uri=True, check_same_thread=False)

    def _read_tables(self, warnings):
        listed = "FROM sqlite_master m, pragma_table_info(m.name) c"
        tables = self._rows(f"SELECT DISTINCT 'main', m.name, m.type = 'view', '', '' {listed}")
        return tables_from("main", warnings, tables, self._rows(f"SELECT 'main', m.name, c.name, c.type, '' {listed}"))
