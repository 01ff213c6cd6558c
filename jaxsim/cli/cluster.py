"""The flags that spread a command over devices and hosts."""

from dataclasses import dataclass
from typing import Annotated

import jax
import tyro

from jaxsim.core.errors import check_int
from jaxsim.core.sharding import Devices


@dataclass(frozen=True)
class Cluster:
    """Where to run. By default on one device."""

    devices: str | None = None
    """How many devices to use, or all."""
    distributed: bool = False
    """Join the other processes of a Slurm or MPI job, and use all their devices."""
    coordinator: Annotated[str | None, tyro.conf.arg(metavar="HOST:PORT")] = None
    """Join without a scheduler. Process 0 listens here."""
    processes: int | None = None
    """With --coordinator, how many processes there are."""
    process: int | None = None
    """With --coordinator, which this one is, from 0."""

    def join(self) -> Devices:
        """Call this before anything else uses JAX."""
        by_hand = self.coordinator, self.processes, self.process
        if not self.distributed and by_hand == (None, None, None):
            return int(self.devices) if (self.devices or "").isdigit() else self.devices  # type: ignore
        if self.devices not in (None, "all"):
            raise ValueError("Several processes use all their devices. Leave out --devices.")
        if by_hand != (None, None, None):
            if None in by_hand:
                raise ValueError("Give --coordinator, --processes and --process together.")
            check_int("process", self.process, 0, check_int("processes", self.processes, 1) - 1)
        try:
            jax.distributed.initialize(*by_hand, coordinator_bind_address=self.coordinator)
        except ValueError as error:
            raise ValueError(
                f"No scheduler's job was found to join ({error}) Without one, give --coordinator."
            ) from None
        return "all"


ClusterFlags = Annotated[Cluster, tyro.conf.arg(name="devices"), tyro.conf.OmitArgPrefixes]
ONE_DEVICE = Cluster()
