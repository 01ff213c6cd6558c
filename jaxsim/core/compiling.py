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


def compiler_options() -> dict[str, Any] | None:
    """What to give `jax.jit(..., compiler_options=)` for a program that steps many worlds."""
    return LOOPS_ON_DEVICE if jax.default_backend() == "gpu" else None


def tuned_jit(*static: int) -> Callable[[Callable[..., Any]], Any]:
    """`jit` with those options. JAX refuses them in an inner `jit`, so there it has none."""

    def decorate(function: Callable[..., Any]) -> Any:
        inner = jax.jit(function, static_argnums=static)

        @cache
        def outermost() -> Any:
            return jax.jit(function, static_argnums=static, compiler_options=compiler_options())

        def choose() -> Any:
            is_inner = not compiler_options() or isinstance(jax.device_put(0), jax.core.Tracer)
            return inner if is_inner else outermost()

        @wraps(function)
        def call(*arguments: Any) -> Any:
            return choose()(*arguments)

        call.lower = lambda *arguments: choose().lower(*arguments)  # type: ignore[attr-defined]
        return call

    return decorate
