"""The secret that signs a key's callbacks."""

from fastapi import Response

from partita_service.routes.parameters import Context
from partita_service.routes.strict import create_router
from partita_workers.resources import CallbackSecret
from partita_workers.store import callbacks

router = create_router("callbacks")


@router.get("/callbacks/secret")
def get_callback_secret(context: Context, response: Response) -> CallbackSecret:
    """Get the secret that signs your jobs' callbacks. A key with a scope cannot read it."""
    response.headers["cache-control"] = "no-store"
    return CallbackSecret(secret=callbacks.get_secrets(context.owner)[0])


@router.post("/callbacks/secret/rotate")
def rotate_callback_secret(context: Context) -> CallbackSecret:
    """Replace the secret. For 24 hours, callbacks are also signed with the previous one."""
    return CallbackSecret(secret=callbacks.get_secrets(context.owner, rotate=True)[0])
