"""A field of a frozen dataclass that is worked out on first use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class _HasMembers:
    pass


_stored_members: Callable[[object], dict[str, Any]] = vars(_HasMembers)["__dict__"].__get__


class Lazy(Generic[Value]):
    """Takes the value, or a function that gives it. A cached compile costs less than its report."""

    def __init__(self, default: Value | None = None) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Value:
        # This is how a dataclass asks for the field's default.
        if instance is None:
            if self._default is None:
                raise AttributeError(self._name)
            return self._default
        members = _stored_members(instance)
        value = members[self._name]
        if callable(value):
            value = members[self._name] = value()
        result: Value = value
        return result

    def __set__(self, instance: object, value: Value | Callable[[], Value]) -> None:
        _stored_members(instance)[self._name] = value


class HasLazyFields(_HasMembers):
    """vars(), pickle and copy see values only."""

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        members = _stored_members(self)
        for name in list(members):
            getattr(self, name)
        return members

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)
