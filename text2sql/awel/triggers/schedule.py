import asyncio
import datetime as dt
import time
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AwareDatetime

from text2sql.awel.dag import DAGError
from text2sql.awel.triggers.trigger import Trigger
from text2sql.base.identity import acting_as, acting_user

LONGEST_SLEEP = 30.0
"""The clock is read again this often, since a machine may have slept."""


class ScheduleTrigger(Trigger):
    """Runs its DAG at the times of a cron expression, with the due time as the data.

    Six fields start with the seconds. Times that pass while a run is under way, or the process is down, are skipped.
    `user` names the one under whose roles its questions are asked.
    """

    def __init__(self, cron: str, timezone: str = "UTC", user: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._user = user
        try:
            self.cron, self._zone = cron, ZoneInfo(timezone)
        except (KeyError, ValueError, OSError):
            raise DAGError(f"'{timezone}' is not a time zone. Write one as in Europe/Paris.") from None
        self.data_type = Annotated[AwareDatetime, AfterValidator(lambda due: due.astimezone(self._zone))]
        self.next_time()

    def next_time(self, after: dt.datetime | None = None) -> dt.datetime:
        from cronsim import CronSim, CronSimError

        try:
            return next(CronSim(self.cron, (after or dt.datetime.now(dt.UTC)).astimezone(self._zone)))
        except (CronSimError, StopIteration) as error:
            reason = str(error) or "It never comes"
            raise DAGError(f"'{self.cron}' is not a usable cron expression, such as '0 7 * * 1-5'. {reason}.") from None

    async def trigger(self, data: Any = None) -> Any:
        with acting_as(self._user or acting_user.get()):
            return await super().trigger(data)

    async def listen(self) -> None:
        while True:
            due = self.next_time()
            while (wait := due.timestamp() - time.time()) > 0:
                await asyncio.sleep(min(wait, LONGEST_SLEEP))
            await self._trigger_unattended(due)
