"""Compiler options for the outermost `jit` of a program."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import jax

# By default a CPU hands independent kernels to other threads. For short ones that is a loss.
IN_TURN = {"xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"}
# By default a GPU asks the host before every turn of a loop, and resets are loops.
LOOPS_ON_DEVICE = {
    "xla_gpu_enable_command_buffer": "FUSION,CUBLAS,CUBLASLT,CUSTOM_CALL,CUDNN,CONDITIONAL,WHILE"
}


def compiler_options(env: Any = None) -> dict[str, Any]:
    """What to give `jax.jit(..., compiler_options=)` for a program that steps many worlds."""
    if jax.default_backend() == "cpu":
        return IN_TURN if getattr(env, "short_kernels", False) else {}
    return LOOPS_ON_DEVICE


def tuned_jit(*static: int) -> Callable[[Callable[..., Any]], Any]:
    """`jit` with those options, for a function whose first argument is an environment.

    JAX refuses options in an inner `jit`, so there they are left to the caller.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        @cache
        def jitted(options: tuple[tuple[str, Any], ...]) -> Any:
            return jax.jit(function, static_argnums=static, compiler_options=dict(options) or None)

        def choose(env: Any) -> Any:
            is_inner = isinstance(jax.device_put(0), jax.core.Tracer)
            return jitted(() if is_inner else tuple(compiler_options(env).items()))

        @wraps(function)
        def call(env: Any, *arguments: Any) -> Any:
            return choose(env)(env, *arguments)

        call.lower = lambda env, *rest: choose(env).lower(env, *rest)  # type: ignore[attr-defined]
        return call

    return decorate
