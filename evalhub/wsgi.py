"""The WSGI application, for servers other than `evalhub serve`. It runs no worker."""

import warnings

from django.core.handlers.wsgi import WSGIHandler

from evalhub import bootstrap

bootstrap.start(serves_pages=True)
# WhiteNoise looks for collected files as well as those of the finders, and warns that there are none.
warnings.filterwarnings("ignore", message="No directory at", module="django.core.handlers.base")
application = WSGIHandler()
