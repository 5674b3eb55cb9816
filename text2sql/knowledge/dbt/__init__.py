"""What a dbt project says about the tables of a database."""

from text2sql.knowledge.dbt.annotate import with_dbt
from text2sql.knowledge.dbt.project import DbtProject
from text2sql.knowledge.dbt.reader import project_version, read_project

__all__ = ["DbtProject", "project_version", "read_project", "with_dbt"]
