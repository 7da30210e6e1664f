"""API tokens, users and their sign-in links."""

from pydantic import Field

from evalhub.operations.base import Id, InProject, Listing, Operation, Result, RoleName, Route, Time


class StoredToken(Result):
    id: int
    name: str
    user: str
    read_only: bool
    project: str | None = None
    """The only project that it can see, if it is limited to one."""
    created_at: Time


class CreatedToken(StoredToken):
    token: str
    """It cannot be shown again."""


class CreateToken(InProject, Operation[CreatedToken]):
    """Make an API token. It is stored only as a hash, so it cannot be shown again."""

    route = Route("POST tokens/", "runs.admin.accounts:create_token", "viewer", 201)
    name: str
    """1 to 100 characters."""
    read_only: bool = False
    """It can read, compare and gate, and change nothing."""
    user: str = ""
    """Admins only: the user whose role it has. By default you, or on the local command line the first admin."""
    project: str = Field(default="", max_length=100)
    """Limit it to this project. It then sees no other, and can do nothing that needs an admin of the installation."""


class ListTokens(Listing[StoredToken]):
    """List your tokens, or as an admin everyone's, newest first."""

    route = Route("GET tokens/", "runs.admin.accounts:list_tokens")
    name: str = ""


class RevokeToken(Operation[None]):
    """Revoke a token: your own, or as an admin anyone's."""

    route = Route("DELETE tokens/{token}/", "runs.admin.accounts:revoke_token", "viewer", 204)
    token: Id


class StoredUser(Result):
    id: int
    name: str
    role: RoleName
    is_active: bool


class AddUser(Operation[StoredUser]):
    """Add a user, who has no password and signs in by a link."""

    route = Route("POST users/", "runs.admin.accounts:add_user", status=201)
    name: str = Field(min_length=1, max_length=150)
    role: RoleName = "researcher"
    email: str = Field(default="", max_length=254)
    """Also let in, as this user, whoever first comes through single sign-on with this verified address."""


class ListUsers(Listing[StoredUser]):
    """List users, oldest first."""

    route = Route("GET users/", "runs.admin.accounts:list_users", "admin")
    name: str = ""
    role: RoleName | None = None


class UserLink(Result):
    sign_in: str
    """A one-time link. Only its path, unless EVALHUB_URL is set."""


class CreateLink(Operation[UserLink]):
    """Make a one-time sign-in link."""

    route = Route("POST users/{user}/link/", "runs.admin.accounts:create_link", status=201)
    user: Id


class StoredIdentity(Result):
    user: str
    issuer: str | None
    """Null until it has been used."""
    subject: str | None
    email: str | None


class LinkIdentity(Operation[StoredIdentity]):
    """Let a user in through single sign-on, as whoever first comes with this verified address or this subject.

    It takes the place of the user's earlier identities.
    """

    route = Route("POST users/{user}/identities/", "runs.admin.accounts:link_identity", status=201)
    user: Id
    email: str = Field(default="", max_length=254)
    """An address that the issuer has verified."""
    subject: str = Field(default="", max_length=255)
    """The issuer's id for the person, which a refused sign-on shows them."""


class ListIdentities(Listing[StoredIdentity]):
    """List a user's single sign-on identities."""

    route = Route("GET users/{user}/identities/", "runs.admin.accounts:list_identities", "admin")
    user: Id


class UnlinkIdentities(Operation[None]):
    """Remove a user's single sign-on identities."""

    route = Route("DELETE users/{user}/identities/", "runs.admin.accounts:unlink_identities", status=204)
    user: Id
