"""Django settings. What an operator may change comes from the environment: see docs/operations.md."""

import os
from pathlib import Path

from evalhub import __version__, environment

HOME = environment.data_folder()
LEASE_SECONDS = environment.seconds("EVALHUB_LEASE_SECONDS", 30)
REDIS_URL = environment.redis_url()
PUBLIC_URL = environment.public_url()

SECRET_KEY = environment.secret_key(HOME)
DEBUG = False
DATABASES = {"default": environment.database(HOME, LEASE_SECONDS)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "evalhub.urls"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "frontend",
    "runs",
    "runs.operations",
    "rubrics",
    "evalhub.accounts",
    # Admin modules load with the URLs, so commands and workers start without them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "frontend.middleware.ContentSecurityPolicy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "frontend.scoping.ProjectScope",
    "frontend.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "frontend.resubmission.SubmitOnce",
    "frontend.middleware.ErrorPages",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "frontend.templatetags.display",
                "frontend.templatetags.pictures",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "frontend.navigation.navigation",
            ],
        },
    }
]

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# In a process that serves pages, `bootstrap.setup` reads this, and then installs these apps. Commands load neither.
SIGN_ON: environment.SignOn | None = None
SIGN_ON_APPS = ["frontend.sign_on.apps.Account", "frontend.sign_on.apps.SocialAccount"]
MIGRATION_MODULES = {"account": None, "socialaccount": None}
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"

# Nothing is served without a cookie or a token, and no link is built from the Host header for anyone else to follow.
ALLOWED_HOSTS = [host.strip() for host in (os.environ.get("EVALHUB_ALLOWED_HOSTS") or "*").split(",")]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https://")
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
# HSTS for subdomains, and browsers' preload list, bind hosts that are not ours. They are for the domain's owner to set.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SESSION_COOKIE_NAME = "evalhub_session"  # cookies ignore ports, and other Django apps run on localhost too
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 900  # each may hold a file open, and many systems allow a process 1,024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 30_000  # a rubric of 2,000 criteria, in the admin

# Static files are served from the installed packages, so there is no collectstatic step.
_plotly = environment.package_folder("plotly") / "package_data"
_static_files: list[Path] = [
    *sorted((environment.package_folder("frontend") / "static").rglob("*.*")),
    *(environment.package_folder(name) for name in ("django", "django_htmx", "plotly")),
]
STATIC_URL = f"/static/{environment.fingerprint(_static_files)}/"
STATICFILES_DIRS = [("plotly", _plotly)]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 365 * 24 * 3600

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "evalhub.api.access.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["evalhub.api.access.HasRole"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "evalhub.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,  # ?format= names an export's format
}
SPECTACULAR_SETTINGS = {
    "TITLE": "EvalHub",
    "DESCRIPTION": "Run, grade and read evaluations. A figure that is not known is null, never 0.",
    "VERSION": __version__,
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["evalhub.api.access.HasRole"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "deepLinking": True},
    "POSTPROCESSING_HOOKS": ["evalhub.api.openapi.add_operations"],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": environment.log_level()},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
