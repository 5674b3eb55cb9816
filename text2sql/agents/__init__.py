"""What an agent is made of: tools, skills and a memory."""

from text2sql.agents.tools import Skill

__all__ = ["Skill"]
