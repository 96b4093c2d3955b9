"""Turns each dict that stands for a struct into that struct.

jsii does so only for a dict that is a field's whole value. One in a list, in a map or in a method's argument goes to
Node as it is, where every key that is not a field's TypeScript name is dropped without a word.
"""

import functools
import inspect
import typing


def accept_dicts(module_globals):
    """Wraps the structs' constructors and the methods of one generated module."""
    for cls in list(module_globals.values()):
        if not inspect.isclass(cls) or cls.__module__ != module_globals["__name__"]:
            continue
        for name, member in list(vars(cls).items()):
            is_ours = name == "__init__" if _is_struct(cls) else hasattr(member, "__jsii_name__")
            if is_ours and inspect.isfunction(member):
                setattr(cls, name, _converting(member))


def _is_struct(cls):
    return hasattr(cls, "__jsii_name_mapping__")


def _converting(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        # Resolving a function's types is slow, and most calls need none.
        if not any(isinstance(value, (dict, list, tuple)) for value in (*args, *kwargs.values())):
            return function(*args, **kwargs)
        names, hints = _parameters_of(function)
        positional = [_convert(value, hints.get(name)) for name, value in zip(names, args)]
        keywords = {name: _convert(value, hints.get(name)) for name, value in kwargs.items()}
        return function(*positional, *args[len(names) :], **keywords)

    return wrapper


@functools.lru_cache(maxsize=None)
def _parameters_of(function):
    return list(inspect.signature(function).parameters), typing.get_type_hints(function)


def _convert(value, hint):
    """Leaves alone what does not fit the hint, for jsii's own check to refuse."""
    for choice in typing.get_args(hint) if typing.get_origin(hint) is typing.Union else [hint]:
        parts = typing.get_args(choice)
        if isinstance(value, dict) and _is_struct(choice):
            return _struct_from(value, choice)
        if isinstance(value, dict) and len(parts) == 2:
            return {key: _convert(item, parts[1]) for key, item in value.items()}
        if isinstance(value, (list, tuple)) and len(parts) == 1:
            return [_convert(item, parts[0]) for item in value]
    return value


def _struct_from(fields, struct):
    """A key may be spelt as in Python or as in Kubernetes. The constructor refuses any other."""
    python_names = {wire: name for name, wire in struct.__jsii_name_mapping__.items()}
    keywords = {}
    for key, value in fields.items():
        name = python_names.get(key, key)
        if name in keywords:
            raise TypeError(f"{struct.__name__} got {name} twice, in two spellings; keep one")
        keywords[name] = value
    return struct(**keywords)
