"""The sign-ins that the clouds' own libraries find and renew: AWS's credential chain, Google's and Microsoft's."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from evalhub.engine.core.errors import InputError

Source = Callable[[], Any]
"""Returns a token, or AWS's keys, renewed if near their expiry. It blocks."""
_GOOGLE_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_AZURE_SCOPE = "https://cognitiveservices.azure.com/.default"


class Login(NamedTuple):
    name: str
    extra: str
    advice: str
    find: Callable[[], Source]

    def start(self, label: str, key_variables: tuple[str, ...]) -> Source:
        """Sign in, or raise an `InputError` that names each way to."""
        needs = f"{label} needs {f'a key in {key_variables[0]}, or ' if key_variables else ''}{self.name}"
        try:
            (source := self.find())()
        except ImportError:
            raise InputError(f"{needs}. To sign in, {install_advice(self.extra)}") from None
        except Exception as error:  # its text may quote a secret
            raise InputError(f"{needs}, and signing in failed ({type(error).__name__}). {self.advice}") from None
        return source


def install_advice(extra: str) -> str:
    return f'install the "{extra}" extra: pip install ".[{extra}]" in a clone.'


def _find_aws() -> Source:
    import boto3
    from botocore.exceptions import NoCredentialsError

    if not (credentials := boto3.Session().get_credentials()):
        raise NoCredentialsError
    return credentials.get_frozen_credentials


def aws_profile_region() -> str:
    """The region of the AWS profile in use, or ""."""
    with suppress(ImportError):
        from botocore.exceptions import BotoCoreError
        from botocore.session import Session

        try:
            return Session().get_config_variable("region") or ""
        except BotoCoreError as error:
            raise InputError(f"The AWS profile cannot be read: {error}. Check AWS_PROFILE.") from None
    return ""


def _find_google() -> Source:
    import google.auth
    from google.auth.transport.requests import Request

    credentials, _ = google.auth.default(scopes=_GOOGLE_SCOPES)

    def token() -> str:
        if not credentials.valid:
            credentials.refresh(Request())
        return str(credentials.token)

    return token


def google_default_project() -> str:
    """The project of Google's default credentials, or ""."""
    with suppress(ImportError):
        import google.auth

        with suppress(google.auth.exceptions.GoogleAuthError):
            credentials, project = google.auth.default(scopes=_GOOGLE_SCOPES)
            return project or credentials.quota_project_id or ""
    return ""


def _find_azure() -> Source:
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    return get_bearer_token_provider(DefaultAzureCredential(), _AZURE_SCOPE)


AWS = Login(
    "AWS credentials",
    "bedrock",
    'Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or run "aws sso login".',
    _find_aws,
)
GOOGLE = Login(
    "Google's default credentials",
    "vertex",
    'Run "gcloud auth application-default login", or set GOOGLE_APPLICATION_CREDENTIALS.',
    _find_google,
)
ENTRA = Login(
    "a Microsoft Entra sign-in",
    "azure",
    'Run "az login", or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET.',
    _find_azure,
)
