"""The Celery application. Its messages only wake workers: the work itself is rows in the database."""

import os

from celery import Celery
from django.conf import settings

os.environ["DJANGO_SETTINGS_MODULE"] = "evalhub.settings"

app = Celery("evalhub", broker=settings.REDIS_URL, include=["runs.worker.tasks"])
app.conf.update(
    # One task drives hundreds of rollouts, and a process should hold one copy of a local model.
    worker_pool="solo",
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    task_default_queue="default",
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 5, "socket_timeout": 30, "max_retries": 1},
)
