"""The authorization code flow with the configured issuer, through django-allauth: discovery, state, PKCE and tokens."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from allauth.socialaccount.internal import statekit
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from evalhub.engine.core.errors import ForbiddenError, InputError
from evalhub.environment import SignOn

logger = logging.getLogger(__name__)
PROVIDER_ID = "oidc"
ERRORS = ("invalid_client", "unauthorized_client", "invalid_grant", "invalid_scope", "invalid_request", "server_error")
"""The OAuth errors that are passed on. The rest of an issuer's answer is not: it may repeat the secret."""


class IssuerError(InputError):
    """The issuer cannot be reached, or its answer cannot be used."""


def configured() -> SignOn:
    assert settings.SIGN_ON
    return settings.SIGN_ON


class Adapter(OpenIDConnectOAuth2Adapter):
    def get_provider(self) -> "Provider":
        config = configured()
        options = {"server_url": config.issuer.rstrip("/"), "oauth_pkce_enabled": True, "scope": config.scopes}
        client = {"client_id": config.client_id, "secret": config.client_secret, "name": config.name}
        return Provider(
            self.request, SocialApp(provider=Provider.id, provider_id=PROVIDER_ID, settings=options, **client)
        )

    @property
    def openid_config(self) -> dict[str, Any]:
        found: dict[str, Any] = super().openid_config
        if found["issuer"].rstrip("/") != configured().issuer.rstrip("/"):
            raise IssuerError("The issuer gives another name for itself than EVALHUB_OIDC_ISSUER. Tell an admin.")
        return found

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        path = reverse("sign-on-callback")
        return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


class Provider(OpenIDConnectProvider):
    oauth2_adapter_class = Adapter

    def sociallogin_from_response(self, request: HttpRequest, response: dict[str, Any]) -> SocialLogin:
        return SocialLogin(account=SocialAccount(extra_data=response))


def begin(request: HttpRequest, next_path: str) -> HttpResponse:
    """The redirect to the issuer. Nothing in the request's query reaches it."""
    nonce = secrets.token_urlsafe(24)
    with _explained():
        provider = Adapter(request, PROVIDER_ID).get_provider()
        return provider.redirect(request, "login", next_path, {"nonce": nonce}, auth_params={"nonce": nonce})


def complete(request: HttpRequest) -> tuple[dict[str, Any], str]:
    """The claims of whoever has come back from the issuer, and the path that they were going to."""
    state = statekit.unstash_state(request, provider_id=PROVIDER_ID, state_id=request.GET.get("state", ""))
    if not state:
        raise InputError("This sign-in was not started in this browser, or has been used, or took over ten minutes.")
    if (error := request.GET.get("error")) == "access_denied":
        raise ForbiddenError(f"{configured().name} did not sign you in: it was cancelled, or not allowed there.")
    with _explained():
        if error or not request.GET.get("code"):
            raise OAuth2Error(error)
        app = (adapter := Adapter(request, PROVIDER_ID)).get_provider().app
        app.settings["fetch_userinfo"] = "userinfo_endpoint" in adapter.openid_config
        tokens = adapter.get_access_token_data(
            request, app, adapter.get_client(request, app), state["pkce_code_verifier"]
        )
        found = _signed_on(adapter, request, app, tokens)
        claims, more = found["id_token"], found.get("userinfo", {})
        if claims["nonce"] != state["data"]["nonce"] or more.get("sub", claims["sub"]) != claims["sub"]:
            raise OAuth2Error
    # An address is verified only by the document that gives it.
    addressed = claims if "email" in claims and ("email_verified" in claims or "email" not in more) else more
    return more | claims | {name: addressed.get(name) for name in ("email", "email_verified")}, state.get("next", "")


def _signed_on(adapter: Adapter, request: HttpRequest, app: SocialApp, tokens: dict[str, Any]) -> dict[str, Any]:
    """The checked ID token's claims and the user's info. No token is kept."""
    return dict(adapter.complete_login(request, app, adapter.parse_token(tokens), response=tokens).account.extra_data)


@contextmanager
def _explained() -> Iterator[None]:
    name = configured().name
    try:
        yield
    except (OAuth2Error, OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        code = next((each for each in ERRORS if each in str(error)), type(error.__cause__ or error).__name__)
        logger.warning("Single sign-on failed: %s", code)
        what = "could not be reached" if isinstance(error, OSError) else "gave an answer that cannot be used"
        advice = "Try again. If it goes on, ask an admin to check EvalHub's issuer, client id and secret."
        raise IssuerError(f"{name} {what} ({code}). {advice}") from None
