from typing import Literal, cast

CallbackDeliveryStatus = Literal["delivered", "failed", "pending"]


def check_callback_delivery_status(value: str) -> CallbackDeliveryStatus:
    """Accept any value, since a later service may have more."""
    return cast(CallbackDeliveryStatus, value)
