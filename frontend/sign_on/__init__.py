"""Single sign-on through OpenID Connect. Only `issuer` imports django-allauth, which speaks the protocol."""
