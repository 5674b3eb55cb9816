"""What an agent is made of: its loop, its tools, its skills and its memory."""

from text2sql.agents.database import DATABASE_TOOLS
from text2sql.agents.explorer import Explorer
from text2sql.agents.loading import load_skills, load_tools
from text2sql.agents.tools import Skill, Tool

__all__ = ["DATABASE_TOOLS", "Explorer", "Skill", "Tool", "load_skills", "load_tools"]
